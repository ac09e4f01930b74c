format: 1
known_failures:
  - id: lifecycle/sidecars/stop-promptly-when-deleted-during-init
    reason: "kubernetes/kubernetes#125880: a sidecar waits for containers that never started"
    versions: "1.29"
