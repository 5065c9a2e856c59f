"""The ways in which an attempt can end badly. Who is at fault decides the type."""

from twentyfold_core.errors import InputError, TwentyfoldError
from twentyfold_core.session import StopReason


class ProviderError(TwentyfoldError):
    """A model's provider failed. The attempt is an error, and the trial is played again on a fresh fork."""

    stop: StopReason = "provider_error"


class SetupError(InputError):
    """A wrong key, model or command. Every trial would meet it, so the run stops."""

    stop: StopReason = "setup_error"


class UnknownReply(TwentyfoldError):
    """A provider sent what we cannot put down to anyone. The attempt is an error, and gets no second try."""

    stop: StopReason = "unknown_reply"


class AgentStopped(TwentyfoldError):
    """The model cannot or will not go on. That is its own doing, so the session is graded as it stands."""

    def __init__(self, stop: StopReason, detail: str = "") -> None:
        super().__init__(detail or stop)
        self.stop = stop


def innermost(error: BaseException) -> BaseException:
    """The first real exception in a task group's wrapping."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
