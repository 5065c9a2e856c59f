"""Reading the YAML, JSON, TOML and CSV that people type, with errors that name the line."""
