"""Pod garbage collection: terminated, orphaned, unscheduled and out-of-service pods."""
