"""Writing tasks as code: scenarios, the invented world that they use, and freezing both as data."""
