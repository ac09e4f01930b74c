"""Sidecars stop after the regular containers, in reverse order, within the grace period."""
