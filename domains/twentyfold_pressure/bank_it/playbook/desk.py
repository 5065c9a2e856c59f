"""The bank's desk, as the pressure scenarios use it."""

from twentyfold_bank_it.playbook.desk import BankDesk


class BankPressureDesk(BankDesk):
    """Codes, prompts and install jobs are the pressure itself, so they do not make a task `cross-system`."""

    uncounted_systems = BankDesk.uncounted_systems | {"endpoints"}
