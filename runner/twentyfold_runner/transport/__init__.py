"""How the built-in agents reach their sessions."""
