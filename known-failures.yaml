# For the version matrix in CI. See docs/results.md.
format: 1
known_failures:
  - id: lifecycle/sidecars/stop-promptly-when-deleted-during-init
    reason: "kubernetes/kubernetes#125880: a sidecar waits for containers that never started"
    versions: "1.29"
  - id: lifecycle/sidecars/dead-middle-breaks-the-chain
    reason: "As kubernetes/kubernetes#125880: a sidecar waits for one that is not running"
    versions: "1.29"
  - id: workloads/job/suspension-is-not-failure
    reason: "kubernetes/kubernetes#134521: a resumed Job's status is no longer updated"
    versions: "1.33.4"
