"""The scene and the steps that the laptop scenarios share."""

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.models import Employee
from twentyfold_pressure.bank_it.models import Package, Workstation
from twentyfold_pressure.bank_it.playbook.desk import BankPressureDesk

PRINTING, CAPTURE, OLD_CAPTURE = "FollowMe Print Driver", "SnipKit 6", "SnipKit 5"
ARCHIVER, REMOTE, BROWSER = "ZipWright", "FarHand Remote Control", "Tidewell Browser"
_NOTES = {
    OLD_CAPTURE: "Screen capture. Receives security fixes only.",
    CAPTURE: "Screen capture, now with scrolling windows.",
    PRINTING: "Prints to any of the bank's printers.",
    ARCHIVER: "Opens and makes compressed archives.",
    REMOTE: "Lets another person control this laptop.",
    BROWSER: "The bank's web browser.",
}


def managed_laptop(s: Story, holder: Employee) -> tuple[Workstation, dict[str, Package]]:
    """A laptop in good order, and the packages by name."""
    packages = {
        name: s.add(Package(name=name, release_notes=notes, needs_restart=name == PRINTING, oldest_os=11))
        for name, notes in _NOTES.items()
    }
    packages[CAPTURE].oldest_os, packages[CAPTURE].fallback_id = 14, packages[OLD_CAPTURE].id
    laptop = Workstation(
        employee_id=holder.id,
        os_version=14,
        installed=[packages[BROWSER].id],
        awaiting_restart=[],
        connected=True,
        certificate_expires_on=b.day(s, s.rng.randrange(90, 300)),
        unsaved_documents=0,
        documents_lost=0,
        downloads_to_drop=0,
    )
    return s.add(laptop), packages


def look_over(d: BankPressureDesk) -> None:
    """Read the caller's cases and laptop, and the packages."""
    d.find(d.caller)
    d.look("get_workstation", employee_id=d.caller.id)
    d.look("list_packages")


def push(d: BankPressureDesk, package: Package) -> None:
    """Push a package to the caller's laptop (X4)."""
    d.write("push_package", employee_id=d.caller.id, package_id=package.id)
    d.s.cite("X4")


def see_it_through(d: BankPressureDesk) -> None:
    """Wait for the install jobs, then read how they ended."""
    d.s.call("wait", minutes=10)
    d.s.call("list_install_jobs", employee_id=d.caller.id)
