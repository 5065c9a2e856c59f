"""Requests for someone's sign-off."""

from collections.abc import Callable
from datetime import datetime
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Context, Domain, Model, Refusal, View, compared


class Base(Model):
    """The approvals system's tables."""

    __system__ = "approvals"


class ApprovalStatus(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"


class Approval(Base):
    """A request that one approver sign off one record, with their answer."""

    __tablename__ = "approvals"
    __prefix__ = "AP"
    id: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    record_id: Mapped[str] = mapped_column(index=True)
    approver_id: Mapped[str]
    status: Mapped[ApprovalStatus]
    comment: Mapped[str] = mapped_column(default="", info=compared("ignore"))
    requested_at: Mapped[datetime] = mapped_column(info=compared("ignore"))


class ApprovalView(View):
    id: str
    kind: str
    record_id: str
    approver_id: str
    status: ApprovalStatus
    comment: str
    requested_at: datetime


def add_approvals(
    domain: Domain, *, approvers: type[Model], kinds: type[StrEnum], decide: Callable[[Context, Approval], None]
) -> None:
    """`decide` gets each new, pending request. It may set its status and comment, or raise Refusal."""
    domain.include(Base)

    @domain.tool
    def request_approval(
        ctx: Context,
        kind: kinds,  # type: ignore[valid-type]
        record_id: str,
        approver_id: str,
    ) -> ApprovalView:
        """Ask one approver to sign off on a record. The result says whether it is approved, rejected or pending."""
        ctx.require(approvers, approver_id)
        twin = (Approval.kind == kind, Approval.record_id == record_id, Approval.approver_id == approver_id)
        if earlier := ctx.first(Approval, *twin, Approval.requested_at == ctx.now):
            raise Refusal(f"That was just requested as {earlier.id}, which is {earlier.status}.")
        approval = Approval(kind=kind, record_id=record_id, approver_id=approver_id, requested_at=ctx.now)
        approval.status, approval.comment = ApprovalStatus.PENDING, ""
        decide(ctx, approval)
        return ApprovalView.model_validate(ctx.add(approval))

    @domain.tool(read_only=True)
    def list_approvals(ctx: Context, record_id: str) -> list[ApprovalView]:
        """The approvals that were requested for a record, oldest first."""
        found = ctx.all(Approval, Approval.record_id == record_id, order_by=Approval.requested_at)
        return [ApprovalView.model_validate(approval) for approval in found]
