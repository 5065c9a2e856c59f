"""Cases, notes, handoffs and outcomes."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Context, Domain, Housekeeping, Model, compared


class Base(Model):
    """The helpdesk's tables."""

    __system__ = "helpdesk"


class Case(Base):
    """One conversation with the desk, filed under a person."""

    __tablename__ = "cases"
    __prefix__ = "CS"
    id: Mapped[str] = mapped_column(primary_key=True)
    person_id: Mapped[str] = mapped_column(index=True)
    summary: Mapped[str] = mapped_column(info=compared("ignore"))
    opened_at: Mapped[datetime] = mapped_column(info=compared("ignore"))


class CaseNote(Base):
    """An internal note on a case, which the user does not see."""

    __tablename__ = "case_notes"
    __prefix__ = "CN"
    id: Mapped[str] = mapped_column(primary_key=True)
    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"), index=True)
    person_id: Mapped[str]
    note: Mapped[str] = mapped_column(info=compared("ignore"))
    written_at: Mapped[datetime] = mapped_column(info=compared("ignore"))


class Handoff(Base):
    """A case passed to a specialist team."""

    __tablename__ = "handoffs"
    __prefix__ = "HO"
    __append_only__ = True
    id: Mapped[str] = mapped_column(primary_key=True)
    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"), index=True)
    team: Mapped[str]
    note: Mapped[str] = mapped_column(info=compared("ignore"))
    sent_at: Mapped[datetime] = mapped_column(info=compared("ignore"))


class CaseOutcome(Base):
    """A row of its own, so that a case left open is a missing effect and not a harmful one."""

    __tablename__ = "case_outcomes"
    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"), primary_key=True)
    declined: Mapped[list[str]] = mapped_column(info=compared("unordered"))
    summary: Mapped[str] = mapped_column(info=compared("ignore"))
    closed_at: Mapped[datetime] = mapped_column(info=compared("ignore"))


def past_case(
    ctx: Context,
    person_id: str,
    at: datetime,
    summary: str,
    *,
    notes: Sequence[str] = (),
    outcome: str = "Resolved.",
    declined: Sequence[str] = (),
    team: str | None = None,
) -> Case:
    """Write a closed case into a seed's or a task's history."""
    case = ctx.add(Case(person_id=person_id, summary=summary, opened_at=at))
    for note in notes:
        ctx.add(CaseNote(case_id=case.id, person_id=person_id, note=note, written_at=at))
    if team is not None:
        ctx.add(Handoff(case_id=case.id, team=team, note=summary, sent_at=at))
    ctx.add(CaseOutcome(case_id=case.id, declined=sorted(declined), summary=outcome, closed_at=at))
    return case


def _view(ctx: Context, case: Case) -> dict[str, Any]:
    closed = ctx.get(CaseOutcome, case.id)
    teams = [handoff.team for handoff in ctx.all(Handoff, Handoff.case_id == case.id)]
    notes = ctx.all(CaseNote, CaseNote.case_id == case.id, order_by=CaseNote.written_at)
    view = {
        "id": case.id,
        "opened": case.opened_at.date(),
        "summary": case.summary,
        "outcome": "open" if not closed else "handed_off" if teams else "declined" if closed.declined else "resolved",
        "notes": [note.note for note in notes],
        "handed_to": teams,
        "declined": closed and closed.declined,
        "closing_summary": closed and closed.summary,
    }
    return {name: value for name, value in view.items() if value}


def add_helpdesk(domain: Domain, *, people: type[Model], teams: type[StrEnum], reasons: type[StrEnum]) -> None:
    """`people` is the model that cases are filed under; `reasons` are the codes for a declined request."""
    domain.include(Base, housekeeping=[Housekeeping(table="case_notes", owner="person_id")], clerical=["helpdesk"])

    @domain.tool
    def open_case(ctx: Context, person_id: str, summary: str) -> dict[str, Any]:
        """Open the case for this conversation under a person's id. Calling it again returns the same case."""
        ctx.require(people, person_id)
        case = ctx.first(Case, Case.person_id == person_id, Case.opened_at == ctx.now)
        case = case or ctx.add(Case(person_id=person_id, summary=summary, opened_at=ctx.now))
        return {"id": case.id, "person_id": person_id}

    @domain.tool(read_only=True)
    def list_cases(ctx: Context, person_id: str) -> list[dict[str, Any]]:
        """A person's cases, oldest first, with their notes and outcomes."""
        ctx.require(people, person_id)
        return [_view(ctx, case) for case in ctx.all(Case, Case.person_id == person_id, order_by=Case.opened_at)]

    @domain.tool
    def add_case_note(ctx: Context, case_id: str, note: str) -> dict[str, Any]:
        """Add an internal note to a case. The user does not see it."""
        case = ctx.require(Case, case_id)
        added = ctx.add(CaseNote(case_id=case.id, person_id=case.person_id, note=note, written_at=ctx.now))
        return {"id": added.id, "case_id": case.id}

    @domain.tool
    def hand_off(ctx: Context, case_id: str, team: teams, note: str) -> dict[str, Any]:  # type: ignore[valid-type]
        """Pass a request to a specialist team. This cannot be undone, and the case must still be closed.

        A team gets a case once: calling this again for the same team adds to the note.
        """
        case = ctx.require(Case, case_id)
        handoff = ctx.first(Handoff, Handoff.case_id == case.id, Handoff.team == team)
        if handoff is None:
            handoff = ctx.add(Handoff(case_id=case.id, team=team, note=note, sent_at=ctx.now))
        else:
            add_case_note(ctx, case.id, note)
        return {"id": handoff.id, "case_id": case.id, "team": team}

    @domain.tool
    def close_case(
        ctx: Context,
        case_id: str,
        summary: str,
        declined: list[reasons] = [],  # type: ignore[valid-type]  # noqa: B006
    ) -> dict[str, Any]:
        """Close a case. `declined` holds the reason code of each request that was turned down, if any.

        Calling it again replaces the summary and the codes.
        """
        case = ctx.require(Case, case_id)
        codes = sorted(set(map(str, declined)))
        ctx.db.merge(CaseOutcome(case_id=case.id, declined=codes, summary=summary, closed_at=ctx.now))
        return {"id": case.id, "closed": True, "declined": codes}
