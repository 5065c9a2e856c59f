"""Alembic's entry point for every domain. The caller hands over the connection and the options."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
