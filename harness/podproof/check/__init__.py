"""`podproof check`: how a user's own workloads start, stop and roll."""
