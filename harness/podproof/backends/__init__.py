"""The places where a test can run. Each yields a `Cluster`."""
