"""Deployments and Jobs: how they make, replace and count pods."""
