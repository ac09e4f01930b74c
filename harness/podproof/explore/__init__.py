"""Generated scenarios, judged by rules and against the fake. Only `replay` is public."""

from podproof.explore.replaying import replay

__all__ = ["replay"]
