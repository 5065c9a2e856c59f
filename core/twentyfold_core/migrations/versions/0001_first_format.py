"""Run format 1."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    """Create the run store's tables."""
    op.create_table(
        "settings",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "contents",
        sa.Column("hash", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_table(
        "addresses",
        sa.Column("domain", sa.Text, primary_key=True),
        sa.Column("token", sa.Text, nullable=False, unique=True),
        sa.Column("session", sa.Text),
    )
    op.create_table(
        "sessions",
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("token", sa.Text, nullable=False, unique=True),
        sa.Column("task", sa.Text, nullable=False),
        sa.Column("edition", sa.Text, nullable=False),
        sa.Column("trial", sa.Integer),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("address", sa.Text),
        sa.Column("options", sa.Text, nullable=False),
        sa.Column("started", sa.Float, nullable=False),
        sa.Column("active", sa.Float, nullable=False),
        sa.Column("calls", sa.Integer, nullable=False),
        sa.Column("ended", sa.Float),
        sa.Column("stop", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("output", sa.Text),
        sa.Column("usage", sa.Text, nullable=False),
        sa.Column("rubrics", sa.Text, nullable=False),
        sa.Column("held", sa.Integer, nullable=False),
        sa.Column("verdict", sa.Integer),
    )
    op.create_index(
        "one_attempt", "sessions", ["task", "trial", "attempt"], unique=True, sqlite_where=sa.text("trial IS NOT NULL")
    )
    op.create_index("ungraded", "sessions", ["seq"], sqlite_where=sa.text("verdict IS NULL"))
    op.create_table(
        "calls",
        sa.Column("session", sa.Integer, sa.ForeignKey("sessions.seq"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_table(
        "verdicts",
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("session", sa.Integer, sa.ForeignKey("sessions.seq"), nullable=False, index=True),
        sa.Column("edition", sa.Text, nullable=False),
        sa.Column("graded", sa.Float, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.execute("PRAGMA user_version = 1")
