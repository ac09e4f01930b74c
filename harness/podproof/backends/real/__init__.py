"""Real clusters: one that kind creates, or one that exists already.

A run labels all that it creates with its id, and removes only what carries that label.
"""
