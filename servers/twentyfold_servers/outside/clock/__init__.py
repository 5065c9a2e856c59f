"""Giving an outside server and its database the task's time."""
