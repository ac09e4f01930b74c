"""What the suites share. It holds no cases."""
