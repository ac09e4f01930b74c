"""Remembers the official clients that podproof made, so that no fixture redirects them."""

from typing import Any
from weakref import WeakSet

# By identity: a copy of a configuration belongs to whoever made the copy.
_parts: WeakSet[Any] = WeakSet()


def own_client(configuration: Any) -> Any:
    """Makes an ApiClient that keeps its own cluster while another one is the default."""
    # Importing the client takes most of a second, which not every user of this package needs.
    from kubernetes.client import ApiClient

    api_client = ApiClient(configuration)
    _parts.update((api_client.configuration, api_client.rest_client))
    return api_client


def is_own(part: object) -> bool:
    """Tells whether this is the configuration or the REST client of one of podproof's clients."""
    return part in _parts
