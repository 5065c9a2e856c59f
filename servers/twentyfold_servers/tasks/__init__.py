"""Task files: reading what people write, and writing one from a session."""
