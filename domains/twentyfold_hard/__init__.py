"""The hard domains. Each extends a built-in one, on the `frame` that they share."""
