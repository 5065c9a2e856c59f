"""One attempt at one trial, and who takes part in it: the agent, the user and the judge."""
