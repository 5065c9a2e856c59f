"""Whose fault each way of ending a session is, and what follows from that. Nothing else decides either."""

from enum import Enum
from typing import NamedTuple, Protocol

from twentyfold_core.session import StopReason


class Whose(Enum):
    """Who answers for an ending. Each value is how reports and the docs put it."""

    AGENT = "the agent's"
    """Graded, and never played again."""
    OURS = "ours"
    """Twentyfold's, the host's or a provider's. An error, played again, unless a fail was already certain."""
    SETUP = "the set-up's"
    """An error that every trial would meet, so the run stops. The mended command plays the trial again."""
    UNKNOWN = "not known"
    """An error that is never played again, since a second try could turn the agent's fail into a pass."""


class Stop(NamedTuple):
    """What one stop reason means."""

    whose: Whose
    meaning: str
    cuts_off: bool = False
    """A crash or a limit: the session fails unless the user had had a last word."""


class Ending(Protocol):
    """How a session ended, as the session or a report's brief of it says."""

    @property
    def stop(self) -> StopReason | None: ...

    @property
    def error(self) -> str | None: ...


STOPS: dict[StopReason, Stop] = {
    "finished": Stop(Whose.AGENT, "The agent's last message ended the session"),
    "agent_exit": Stop(Whose.AGENT, "The agent exited, or returned, without ending the session"),
    "user_left": Stop(Whose.AGENT, "The user left"),
    "harness": Stop(Whose.AGENT, "Whoever opened the session ended it"),
    "graded": Stop(Whose.AGENT, "`grade` or `record` ended the session at a standing address"),
    "imported": Stop(Whose.AGENT, "Another benchmark played the trial"),
    "agent_crash": Stop(Whose.AGENT, "The agent crashed", cuts_off=True),
    "call_limit": Stop(Whose.AGENT, "The agent reached the limit of calls", cuts_off=True),
    "turn_limit": Stop(Whose.AGENT, "The chat reached the limit of turns", cuts_off=True),
    "idle_limit": Stop(Whose.AGENT, "The agent was idle for too long", cuts_off=True),
    "time_limit": Stop(Whose.AGENT, "The agent reached the time limit", cuts_off=True),
    "context_overflow": Stop(Whose.AGENT, "The conversation outgrew the model's context", cuts_off=True),
    "content_refusal": Stop(Whose.AGENT, "The model refused, or a safety filter blocked it", cuts_off=True),
    "token_limit": Stop(Whose.AGENT, "The model's replies kept being cut at the token limit", cuts_off=True),
    "broken_output": Stop(Whose.AGENT, "The provider could not parse what the model wrote", cuts_off=True),
    "empty_reply": Stop(Whose.AGENT, "The agent's replies kept being empty", cuts_off=True),
    "error": Stop(Whose.OURS, "Twentyfold, or a domain's code or server, failed"),
    "host_error": Stop(Whose.OURS, "The machine ran out of something, or the run was suspended"),
    "provider_error": Stop(Whose.OURS, "A model's provider, or a chat service, was down"),
    "interrupted": Stop(Whose.OURS, "The run or its worker was stopped"),
    "setup_error": Stop(Whose.SETUP, "A key, model, command or context size is wrong"),
    "unknown_reply": Stop(Whose.UNKNOWN, "A provider's or chat service's reply was not recognised, or broke off"),
}


def whose_fault(stop: StopReason | None, *, errored: bool) -> Whose:
    """Who answers for a session that ended for this reason. `errored` says that it, or its verdict, holds an error.

    An error beside one of the agent's reasons is ours: a check that hung after the agent had finished, for one.
    """
    if stop is not None and stop not in STOPS:
        # A later version of Twentyfold wrote it.
        return Whose.UNKNOWN if errored else Whose.AGENT
    listed = STOPS[stop].whose if stop else Whose.AGENT
    return Whose.OURS if errored and listed is Whose.AGENT else listed


def excuse(session: Ending) -> str | None:
    """Why the agent does not answer for how the session ended, or None if it does."""
    if whose_fault(session.stop, errored=bool(session.error)) is Whose.AGENT:
        return None
    return session.error or f"{STOPS[session.stop or 'error'].meaning}."


def cut_off(session: Ending) -> str | None:
    """The crash or limit that ended the session, in words, if the agent answers for one."""
    stop = STOPS.get(session.stop) if session.stop else None
    return stop.meaning if stop and stop.cuts_off and not excuse(session) else None


def is_played_again(stop: StopReason | None) -> bool:
    """Whether a trial whose verdict is an error gets another attempt, in the same command or on resuming."""
    return whose_fault(stop, errored=True) is not Whose.UNKNOWN


def stops_the_run(stop: StopReason | None) -> bool:
    """Whether no trial could go better than one that ended for this reason."""
    return whose_fault(stop, errored=True) is Whose.SETUP
