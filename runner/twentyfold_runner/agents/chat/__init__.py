"""Agents that take a message and return a reply: the loop that they share, and the ways to reach one."""
