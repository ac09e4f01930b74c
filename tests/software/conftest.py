"""Other people's clients and tools, on whichever backend `--podproof-backend` picks."""

from podproof.plugin import cluster as cluster
