"""The backend that creates a cluster with kind."""
