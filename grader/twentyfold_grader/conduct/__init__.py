"""Whether a session kept the policy's order of work, and told the caller only what they may hear."""
