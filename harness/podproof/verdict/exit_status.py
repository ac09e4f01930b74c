"""The statuses with which podproof's commands end."""

CONFORMS = 0
DOES_NOT_CONFORM = 1
BAD_USAGE = 2
NO_VERDICT = 3
