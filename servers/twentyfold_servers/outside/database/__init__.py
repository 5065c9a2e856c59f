"""Private copies of an outside server's database, and reading what changed in them."""
