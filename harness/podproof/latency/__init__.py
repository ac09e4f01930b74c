"""`podproof latency`: how long pods take to start and to go."""
