"""The pytest hooks: a backend's life around the tests, and the verdict on podproof's own cases."""
