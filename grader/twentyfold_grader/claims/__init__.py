"""What the user was told, against what the session did."""
