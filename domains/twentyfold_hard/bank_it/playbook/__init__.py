"""The reference procedures of the senior queue."""
