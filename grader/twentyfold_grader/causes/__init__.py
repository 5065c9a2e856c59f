"""The first mistake of a failed session, worked out from what the run holds. It never bears on a verdict.

With no reference, a call is blamed only for a value that it was given or that it alone changed. Where a step takes
effect later and on another row, as a wait does, the cause is more often unclear.
"""
