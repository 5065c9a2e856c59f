"""The ways to make any task harder, as a person asks for them."""

from dataclasses import dataclass
from typing import Any

from twentyfold_core.errors import InputError, unknown

FAULT_KINDS = ("outage", "rate_limit", "slow", "stale", "timeout")
PERSONAS = ("terse", "rambling", "impatient", "evasive")


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """Faults and a difficult user.

    Parameters
    ----------
    faults
        The chance, from 0 to 1, that a call of a domain's tool meets a fault.
    fault_kind
        Only this kind: outage, rate_limit, slow, stale or timeout. Repeat for more.
    persona
        A difficult user: terse, rambling, impatient or evasive.
    seed
        Seeds the faults and the persona's words.
    """

    faults: float = 0.0
    fault_kind: tuple[str, ...] = ()
    persona: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if isinstance(self.faults, bool) or not isinstance(self.faults, int | float) or not 0 <= self.faults <= 1:
            raise InputError(f"--faults is {self.faults!r}. Give a rate from 0 to 1, such as 0.2.")
        for kind in self.fault_kind:
            if kind not in FAULT_KINDS:
                raise InputError(f"--fault-kind: {unknown('kind', str(kind), FAULT_KINDS)}")
        if self.fault_kind and not self.faults:
            raise InputError("--fault-kind has no effect without a rate, such as --faults 0.2.")
        if self.persona is not None and self.persona not in PERSONAS:
            raise InputError(f"--persona: {unknown('persona', str(self.persona), PERSONAS)}")
        if not isinstance(self.seed, int) or not 0 <= self.seed < 2**63:
            raise InputError(f"--seed is {self.seed!r}. Give a whole number from 0 to {2**63 - 1:,}.")

    def options(self) -> dict[str, Any]:
        """The fields of a session's `Options` that differ from the defaults, in one canonical form."""
        kinds = [kind for kind in FAULT_KINDS if kind in self.fault_kind]
        some = kinds if len(kinds) < len(FAULT_KINDS) else []
        given = {"faults": float(self.faults), "fault_kinds": some, "persona": self.persona}
        return {name: value for name, value in given.items() if value}
