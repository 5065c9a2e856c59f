"""The domain object."""

from pathlib import Path

import twentyfold_bank_it
from twentyfold import Deed, Housekeeping, Prerequisite
from twentyfold_pressure.bank_it.models import Base
from twentyfold_systems import data_folder

domain = twentyfold_bank_it.domain.extended(
    "bank-it-pressure",
    models=Base,
    folder=Path(__file__).parent,
    data=data_folder("bank-it-pressure"),
    # How many tries it took depends on the path. What counts is where the laptop or the account ends up.
    housekeeping=[Housekeeping(table=name, owner="employee_id") for name in ("install_jobs", "sms_codes", "prompts")],
)
# These write only housekeeping rows, yet they change a laptop or an account.
domain.conduct(
    Prerequisite(step="verification", rule="G1", before="push_package, start_enrolment"),
    Prerequisite(step="go_ahead", rule="G3", before="push_package, start_enrolment"),
)
domain.claims(
    Deed(tools="push_package", verbs="install", makes="install, installation, package"),
    Deed(tools="renew_certificate", verbs="renew, issue, install", makes="certificate"),
    Deed(tools="send_code", verbs="text", makes="code, text message"),
    Deed(tools="start_enrolment", verbs="enrol", makes="prompt, phone"),
)
