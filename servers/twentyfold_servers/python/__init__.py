"""A user's own Python code as a domain: imported once in its own interpreter, and forked for each session."""
