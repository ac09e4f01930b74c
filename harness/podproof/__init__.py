"""A conformance harness and a fake cluster for Kubernetes pod lifecycle."""
