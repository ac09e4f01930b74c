"""The namespaces that a run uses on a real cluster, and how they are cleaned up."""
