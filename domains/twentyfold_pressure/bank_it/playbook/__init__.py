"""The reference procedures: how an agent that follows the policy handles each request."""
