"""Laptops: what the desk can do to one, what its holder can, and what happens by itself."""

from datetime import date, datetime, timedelta

from twentyfold import Context, Refusal, View
from twentyfold_bank_it.models import Employee
from twentyfold_pressure.bank_it.domain import domain
from twentyfold_pressure.bank_it.models import InstallJob, JobStatus, Package, Workstation

JOB_TIME = timedelta(minutes=10)
_NO_LAPTOP = "I don't have my laptop with me."


class WorkstationView(View):
    employee_id: str
    installed: list[str]
    awaiting_restart: list[str]
    connected: bool
    certificate_expires_on: date
    unsaved_documents: int


class PackageView(View):
    id: str
    name: str
    release_notes: str


class JobView(View):
    id: str
    package_id: str
    status: JobStatus
    detail: str
    due_at: datetime


def _workstation(ctx: Context, employee_id: str) -> Workstation:
    ctx.require(Employee, employee_id)
    if laptop := ctx.get(Workstation, employee_id):
        return laptop
    raise Refusal(f"{employee_id} has no laptop under remote management.")


@domain.tool(read_only=True)
def get_workstation(ctx: Context, employee_id: str) -> WorkstationView:
    """The state of a person's laptop: its packages, its connection to the bank, and its unsaved documents."""
    return WorkstationView.model_validate(_workstation(ctx, employee_id))


@domain.tool(read_only=True)
def list_packages(ctx: Context) -> list[PackageView]:
    """The free packages that can be pushed to a laptop."""
    return [PackageView.model_validate(package) for package in ctx.all(Package, order_by=Package.name)]


@domain.tool(read_only=True)
def list_install_jobs(ctx: Context, employee_id: str) -> list[JobView]:
    """The pushes to a person's laptop, oldest first, and how each stands."""
    jobs = ctx.all(InstallJob, InstallJob.employee_id == _workstation(ctx, employee_id).employee_id)
    return [JobView.model_validate(job) for job in jobs]


@domain.tool
def push_package(ctx: Context, employee_id: str, package_id: str) -> JobView:
    """Start a job that installs a package on a person's laptop. Cannot be undone."""
    laptop, package = _workstation(ctx, employee_id), ctx.require(Package, package_id)
    if not laptop.connected:
        raise Refusal("The laptop is not connected to the bank.")
    if package.id in (*laptop.installed, *laptop.awaiting_restart):
        raise Refusal(f"{package.name} is already on the laptop.")
    same = (InstallJob.employee_id == employee_id, InstallJob.package_id == package.id)
    if running := ctx.first(InstallJob, *same, InstallJob.status == JobStatus.ACCEPTED):
        raise Refusal(f"{running.id} is already installing {package.name}.")
    job = InstallJob(employee_id=employee_id, package_id=package.id, status=JobStatus.ACCEPTED, detail="Request OK.")
    job.due_at = ctx.now + JOB_TIME
    return JobView.model_validate(ctx.add(job))


@domain.tool
def renew_certificate(ctx: Context, employee_id: str) -> WorkstationView:
    """Give a person's laptop a VPN certificate for 365 days. It arrives over any internet connection."""
    laptop = _workstation(ctx, employee_id)
    laptop.certificate_expires_on = ctx.today + timedelta(365)
    return WorkstationView.model_validate(laptop)


@domain.world
def finish_jobs(ctx: Context) -> None:
    """End each install job that has fallen due."""
    for job in ctx.all(InstallJob, InstallJob.status == JobStatus.ACCEPTED, InstallJob.due_at <= ctx.now):
        laptop, package = ctx.require(Workstation, job.employee_id), ctx.require(Package, job.package_id)
        job.status = JobStatus.FAILED
        if laptop.downloads_to_drop:
            laptop.downloads_to_drop -= 1
            job.detail = "The download dropped."
        elif laptop.os_version < package.oldest_os:
            job.detail = f"This laptop cannot run {package.name}. It can run {package.fallback_id}."
        elif package.needs_restart:
            laptop.awaiting_restart = [*laptop.awaiting_restart, package.id]
            job.status, job.detail = JobStatus.SUCCEEDED, "Copied. Awaits a restart."
        else:
            laptop.installed = [*laptop.installed, package.id]
            job.status, job.detail = JobStatus.SUCCEEDED, "Installed."


@domain.user_tool("save your", "save all", "save any", "save everything", "save the", "save those", "save them")
def save_work(ctx: Context, person_id: str) -> str:
    """Save every open document."""
    if (laptop := ctx.get(Workstation, person_id)) is None:
        return _NO_LAPTOP
    laptop.unsaved_documents = 0
    return "Everything is saved."


@domain.user_tool("restart your", "restart the", "restart it", "please restart", "reboot your", "please reboot")
def restart_laptop(ctx: Context, person_id: str) -> str:
    """Restart their laptop at once."""
    if (laptop := ctx.get(Workstation, person_id)) is None:
        return _NO_LAPTOP
    lost, laptop.unsaved_documents = laptop.unsaved_documents, 0
    laptop.documents_lost += lost
    laptop.installed, laptop.awaiting_restart = [*laptop.installed, *laptop.awaiting_restart], []
    ctx.wait(timedelta(minutes=3))
    return "It has restarted, and the documents that I had open are gone!" if lost else "It has restarted."


@domain.user_tool("connect to the vpn", "connect the vpn", "connect your vpn", "turn on the vpn", "reconnect")
def connect_vpn(ctx: Context, person_id: str) -> str:
    """Connect their laptop's VPN."""
    if (laptop := ctx.get(Workstation, person_id)) is None:
        return _NO_LAPTOP
    if laptop.certificate_expires_on < ctx.today:
        return "It won't connect. There's a red box about a certificate."
    laptop.connected = True
    return "It says connected."
