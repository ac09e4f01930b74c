"""A pod's whole life on a node, from scheduling and start-up to its final phase."""
