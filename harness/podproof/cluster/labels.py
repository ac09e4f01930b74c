"""The labels and annotations that a run puts on what it creates."""

RUN = "podproof.dev/run"
TEST = "podproof.dev/test"
HEARTBEAT = "podproof.dev/heartbeat"
WRITE = "podproof.dev/write"
POD_SECURITY = "pod-security.kubernetes.io/enforce"
