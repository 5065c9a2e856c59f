"""A whole run: its plan, keeping trials in play, progress and verdicts."""
