"""Makes every official client in the process talk to one cluster, except podproof's own.

Loading a configuration is patched so that no kubeconfig is read. Sending is patched too, since a
client that was built at import time would otherwise still reach the developer's own cluster.
"""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import pytest
from kubernetes.client import ApiClient, Configuration
from kubernetes.client.rest import RESTClientObject
from kubernetes.config import incluster_config, kube_config
from kubernetes.stream import ws_client
from urllib3 import PoolManager

from podproof.kube.http import credentials
from podproof.kube.kubeconfigs import single_context
from podproof.kube.own_clients import is_own


@contextmanager
def as_default(api_client: Any, namespace: str) -> Iterator[None]:
    target = api_client.configuration
    redirect = _Redirect(api_client.rest_client.pool_manager, target)
    document = single_context({"server": target.host}, {}, namespace)

    def load_and_set(_: object, configuration: Any = None) -> None:
        vars(configuration or Configuration._default).update(vars(copy.deepcopy(target)))

    class Loader(kube_config.KubeConfigLoader):  # type: ignore[misc]
        def load_and_set(self, configuration: Any) -> None:
            load_and_set(self, configuration)

    def pool_of(rest_client: Any) -> Any:
        return vars(rest_client)["pool_manager"] if is_own(rest_client) else redirect

    def keep_own_pool(rest_client: Any, pool: object) -> None:
        vars(rest_client)["pool_manager"] = pool

    _patch_websockets()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Configuration, "_default", copy.deepcopy(target))
        patch.setattr(ApiClient, "_default", None, raising=False)
        patch.setattr(kube_config, "_get_kube_config_loader", lambda *_, **__: Loader(document))
        patch.setattr(incluster_config.InClusterConfigLoader, "load_and_set", load_and_set)
        patch.setattr(_Redirect, "current", redirect)
        pool = property(pool_of, keep_own_pool)
        patch.setattr(RESTClientObject, "pool_manager", pool, raising=False)
        yield


@cache
def _patch_websockets() -> None:
    """Patches for good, because an undo would also drop what a new cluster patched meanwhile."""
    create = ws_client.create_websocket

    def create_websocket(configuration: Any, *rest: Any, **named: Any) -> Any:
        if _Redirect.current and not is_own(configuration):
            configuration = _Redirect.current.for_websocket(configuration)
        return create(configuration, *rest, **named)

    ws_client.create_websocket = create_websocket


class _Redirect:
    current: "_Redirect | None" = None

    def __init__(self, pool: Any, target: Any) -> None:
        self._pool, self._target = pool, target

    def request(self, method: str, url: str, *, headers: Mapping[str, str], **rest: Any) -> Any:
        if not url.startswith(f"{self._target.host}/"):
            url = self._target.host + urlsplit(url)._replace(scheme="", netloc="").geturl()
        # Another cluster's token must not travel here.
        kept = {name: value for name, value in headers.items() if name.lower() != "authorization"}
        return self._pool.request(method, url, headers=kept | credentials(self._target), **rest)

    def for_websocket(self, configuration: Any) -> Any:
        """`kubernetes.stream` goes round the pool, with the address that its client was given."""
        if not isinstance(self._pool, PoolManager):
            return self._target
        if configuration.host != self._target.host:
            raise ValueError(f"this client is for {configuration.host}; build it during the test")
        return configuration

    def clear(self) -> None:
        """The pool is the cluster's, and outlives a client that closes."""
