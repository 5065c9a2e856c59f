"""Stand-ins for the HTTP services that an outside server calls."""
