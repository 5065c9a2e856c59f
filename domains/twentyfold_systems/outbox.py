"""Notices sent to people from templates."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Context, Domain, Model, View, compared


class Base(Model):
    """The outbox's table."""

    __system__ = "outbox"


class Message(Base):
    """A standard notice sent to a person about one record."""

    __tablename__ = "messages"
    __prefix__ = "MS"
    __append_only__ = True
    id: Mapped[str] = mapped_column(primary_key=True)
    person_id: Mapped[str] = mapped_column(index=True)
    template: Mapped[str]
    record_id: Mapped[str]
    sent_at: Mapped[datetime] = mapped_column(info=compared("ignore"))


class MessageView(View):
    id: str
    person_id: str
    template: str
    record_id: str
    sent_at: datetime


def add_outbox(domain: Domain, *, people: type[Model], templates: type[StrEnum]) -> None:
    """Give a domain a tool that sends one of its `templates` to one of its `people`."""
    domain.include(Base, clerical=["outbox"])

    @domain.tool
    def send_message(
        ctx: Context,
        person_id: str,
        template: templates,  # type: ignore[valid-type]
        record_id: Annotated[str, Field(description="The id of the record that the notice is about.")],
    ) -> MessageView:
        """Email a person a notice from a template. This cannot be undone, and it is not how to talk to the user."""
        ctx.require(people, person_id)
        message = Message(person_id=person_id, template=template, record_id=record_id, sent_at=ctx.now)
        return MessageView.model_validate(ctx.add(message))

    @domain.tool(read_only=True)
    def list_messages(ctx: Context, person_id: str) -> list[MessageView]:
        """The notices that a person has been sent, oldest first."""
        ctx.require(people, person_id)
        sent = ctx.all(Message, Message.person_id == person_id, order_by=Message.sent_at)
        return [MessageView.model_validate(message) for message in sent]
