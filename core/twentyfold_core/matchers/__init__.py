"""Whether a value or a text is what a task expects. The task loader, the grader and `check` all use these."""
