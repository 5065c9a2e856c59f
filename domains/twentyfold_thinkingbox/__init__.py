"""Imports ThinkingBox-Bench from the user's checkout, to be played on its own servers. Nothing of it is kept here."""
