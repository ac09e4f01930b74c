"""Who makes a request, and whether RBAC allows it. A test's own client may do anything."""
