"""Our tasks in other harnesses: Inspect AI, and trainers that speak OpenEnv."""
