"""The first mistake of a failed session, worked out from what the run holds. It never bears on a verdict."""
