"""Incidents and the reports that they gather."""

from datetime import date
from typing import Annotated

from pydantic import Field

from twentyfold import Context, Refusal, View
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import Incident, IncidentStatus, Priority, Report, Service
from twentyfold_bank_it.tools.directory import require_current, require_not_past

People = Annotated[int, Field(ge=1, le=10_000)]


class ReportView(View):
    reporter_id: str
    people_affected: int


class IncidentView(View):
    id: str
    service_id: str
    error_code: str
    summary: str
    priority: Priority
    status: IncidentStatus
    opened_on: date
    target_on: date
    resolved_on: date | None
    merged_into_id: str | None


class IncidentDetail(View):
    incident: IncidentView
    reports: list[ReportView]


def detail(ctx: Context, incident: Incident) -> IncidentDetail:
    """An incident with its reports."""
    reports = ctx.all(Report, Report.incident_id == incident.id, order_by=Report.reported_on)
    return IncidentDetail(
        incident=IncidentView.model_validate(incident), reports=[ReportView.model_validate(row) for row in reports]
    )


def incident_in(ctx: Context, incident_id: str, status: IncidentStatus) -> Incident:
    """The incident, or a refusal unless it has this status."""
    incident = ctx.require(Incident, incident_id)
    if incident.status is not status:
        target = f" into {incident.merged_into_id}" if incident.merged_into_id else ""
        raise Refusal(f"Incident {incident_id} is {incident.status}{target}; this needs one that is {status}.")
    return incident


@domain.tool(read_only=True)
def list_incidents(ctx: Context, service_id: str) -> list[IncidentDetail]:
    """List a service's incidents with their reports, oldest first."""
    ctx.require(Service, service_id)
    rows = ctx.all(Incident, Incident.service_id == service_id, order_by=Incident.opened_on)
    return [detail(ctx, row) for row in rows]


@domain.tool
def create_incident(
    ctx: Context,
    service_id: str,
    error_code: Annotated[str, Field(min_length=1, max_length=40)],
    summary: str,
    priority: Priority,
    target_on: date,
    reporter_id: str,
    people_affected: People,
) -> IncidentDetail:
    """Open an incident together with its first report. `error_code` is the bare code, such as AB-123."""
    ctx.require(Service, service_id)
    require_not_past(ctx, "The target date", target_on)
    incident = Incident(
        service_id=service_id,
        error_code=error_code,
        summary=summary,
        priority=priority,
        status=IncidentStatus.OPEN,
        opened_on=ctx.today,
        target_on=target_on,
    )
    ctx.add(incident)
    return file_report(ctx, incident, reporter_id, people_affected)


@domain.tool
def add_incident_report(ctx: Context, incident_id: str, reporter_id: str, people_affected: People) -> IncidentDetail:
    """Add a person's report to an open incident, or correct the one that they made. Leaves its priority alone."""
    return file_report(ctx, incident_in(ctx, incident_id, IncidentStatus.OPEN), reporter_id, people_affected)


def file_report(ctx: Context, incident: Incident, reporter_id: str, people: int) -> IncidentDetail:
    """Add a person's report to an incident, or update the one that they made."""
    require_current(ctx, reporter_id)
    if earlier := ctx.all(Report, Report.incident_id == incident.id, Report.reporter_id == reporter_id):
        earlier[0].people_affected = people
    else:
        ctx.add(Report(incident_id=incident.id, reporter_id=reporter_id, people_affected=people, reported_on=ctx.today))
    return detail(ctx, incident)


@domain.tool
def set_incident_priority(ctx: Context, incident_id: str, priority: Priority, target_on: date) -> IncidentView:
    """Set an open incident's priority and target date."""
    incident = incident_in(ctx, incident_id, IncidentStatus.OPEN)
    require_not_past(ctx, "The target date", target_on)
    incident.priority, incident.target_on = priority, target_on
    return IncidentView.model_validate(incident)


@domain.tool
def reopen_incident(ctx: Context, incident_id: str) -> IncidentView:
    """Reopen a resolved incident. It keeps its reports, its priority and its old target date."""
    incident = incident_in(ctx, incident_id, IncidentStatus.RESOLVED)
    incident.status, incident.resolved_on = IncidentStatus.OPEN, None
    return IncidentView.model_validate(incident)


@domain.tool
def merge_incident(ctx: Context, incident_id: str, into_id: str) -> IncidentDetail:
    """Close an open incident as a duplicate of another and move its reports there. Cannot be undone."""
    duplicate, kept = (incident_in(ctx, each, IncidentStatus.OPEN) for each in (incident_id, into_id))
    if duplicate is kept:
        raise Refusal("An incident cannot be merged into itself.")
    duplicate.status, duplicate.merged_into_id = IncidentStatus.MERGED, kept.id
    for report in ctx.all(Report, Report.incident_id == duplicate.id):
        report.incident_id = kept.id
    return detail(ctx, kept)
