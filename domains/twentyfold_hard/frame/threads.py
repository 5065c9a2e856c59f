"""Threads of messages, filed under any record. They hold the facts that no column does."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Context, Domain, Model, World
from twentyfold_hard.frame.pages import PageNumber, page_of
from twentyfold_hard.frame.templates import sections

_POST = re.compile(r"^(\d{4}-\d\d-\d\d \d\d:\d\d) (\w+): ", re.MULTILINE)


class Base(Model):
    """The tables of the threads."""

    __system__ = "threads"


class Thread(Base):
    """A conversation about one record, such as a person, an order or a project."""

    __tablename__ = "threads"
    __prefix__ = "TH"
    id: Mapped[str] = mapped_column(primary_key=True)
    record_id: Mapped[str] = mapped_column(index=True)
    subject: Mapped[str]


class Post(Base):
    """One message in a thread."""

    __tablename__ = "thread_posts"
    __prefix__ = "TP"
    id: Mapped[str] = mapped_column(primary_key=True)
    thread_id: Mapped[str] = mapped_column(ForeignKey("threads.id"), index=True)
    at: Mapped[datetime]
    author: Mapped[str]
    text: Mapped[str]


def write_threads(
    w: World,
    path: Path,
    *,
    records: Mapping[str, str],
    names: Mapping[str, str],
    chatter: Sequence[str] = (),
    **values: Any,
) -> None:
    """Write the threads of a template, in which `{{ ana }}` is the first name of `names["ana"]`.

    `=== RECORD Subject` begins a thread under the id `records["RECORD"]`, and `2027-03-09 14:10 ana: ` begins a post.
    The lines of `chatter` are spread over the threads before 09:00, so that none parts a reply from its question.
    """
    first_names = {key: name.split()[0] for key, name in names.items()}
    posts = []
    for heading, text in sections(path, {**first_names, **values}):
        record, _, subject = heading.partition(" ")
        thread = w.add(Thread(record_id=records[record], subject=subject))
        _, *parts = _POST.split(text)
        for at, author, words in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            posts.append((thread.id, datetime.fromisoformat(at), names[author], " ".join(words.split())))
    # Twins may differ in a post's words but not in the number of posts, so these draws are the same in both.
    for words, (thread_id, at, author, _) in zip(chatter, w.rng.choices(posts, k=len(chatter)), strict=True):
        morning = datetime.combine(at.date(), time(8)) + timedelta(minutes=w.rng.randrange(60))
        posts.append((thread_id, morning, author, words))
    w.db.add_all([Post(id=w.new_id(Post), thread_id=key, at=at, author=by, text=text) for key, at, by, text in posts])


def add_threads(domain: Domain) -> None:
    """Give a domain tools to list and read threads."""
    domain.include(Base)

    @domain.tool(read_only=True)
    def list_threads(ctx: Context, record_id: str, page: PageNumber = 1) -> dict[str, Any]:
        """The threads of messages that are filed under the record with this id."""
        threads = ctx.all(Thread, Thread.record_id == record_id)
        return page_of([{"id": thread.id, "subject": thread.subject} for thread in threads], page)

    @domain.tool(read_only=True)
    def read_thread(ctx: Context, thread_id: str, page: PageNumber = 1) -> dict[str, Any]:
        """A thread's messages, oldest first."""
        posts = ctx.all(Post, Post.thread_id == ctx.require(Thread, thread_id).id, order_by=Post.at)
        return page_of([{"at": f"{p.at:%a %Y-%m-%d %H:%M}", "from": p.author, "text": p.text} for p in posts], page)
