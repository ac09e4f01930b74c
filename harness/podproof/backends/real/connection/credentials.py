"""A kubeconfig user's credentials, which are fetched again when client-go would fetch them."""

import base64
import json
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from kubernetes.client import Configuration
from kubernetes.config.kube_config import KubeConfigLoader

from podproof.backends.real.connection.exec_plugin import run_plugin
from podproof.errors import SetupError
from podproof.kube.http import credentials as headers_of
from podproof.kube.known_secrets import remember
from podproof.kube.kubeconfigs import single_context
from podproof.kube.objects import Object, dig
from podproof.kube.times import SECOND, parse_timestamp

_AT_ONCE = 0.0
"""The expiry of what is cheap to fetch for every request."""


@dataclass(frozen=True, repr=False)
class Credential:
    authorization: str = ""
    key_pair: tuple[str, str] | None = None
    """A plugin's certificate and key, as PEM."""
    expiry: float = field(default=math.inf, compare=False)


class Credentials:
    def __init__(self, fetch: Callable[[], Credential]) -> None:
        self._fetch = fetch
        self._lock = threading.Lock()
        self._held: Credential | None = None
        self.issued: set[str] = set()
        """Every Authorization so far, to tell them from one that a caller brings."""

    def current(self, rejected: Credential | None = None) -> Credential:
        with self._lock:
            held = self._held
            if held is None or held is rejected or held.expiry <= time.time():
                held = self._held = self._fetch()
                self.issued.add(held.authorization)
                remember(held.authorization.partition(" ")[2], held.key_pair and held.key_pair[1])
            return held


_shared: dict[str, Credentials] = {}


def credentials_of(user: Object, cluster: Object) -> Credentials:
    """The same object for the same entries, so that a plugin runs once in a process."""
    key = json.dumps([user, cluster], default=str)
    return _shared.setdefault(key, Credentials(_source(user, cluster)))


def basic(user: str, password: str) -> str:
    encoded = base64.b64encode(f"{user}:{password}".encode()).decode()
    remember(password, encoded)
    return f"Basic {encoded}"


def _source(user: Object, cluster: Object) -> Callable[[], Credential]:
    provider = dig(user, "auth-provider", "config", default={})
    remember(user.get("token"), user.get("password"), user.get("client-key-data"))
    remember(*(value for key, value in provider.items() if key.endswith(("-token", "-secret"))))
    if user.get("tokenFile"):
        return _TokenFile(Path(user["tokenFile"]), str(user.get("token") or "")).read
    if user.get("token"):
        return lambda: Credential(_bearer(user["token"], "the kubeconfig"))
    if user.get("username"):
        return lambda: Credential(basic(user["username"], user.get("password") or ""))
    if user.get("auth-provider"):
        return partial(_from_provider, user)
    if user.get("exec") and not (user.get("client-key") or user.get("client-key-data")):
        return partial(_from_plugin, user["exec"], cluster)
    return Credential


class _TokenFile:
    def __init__(self, path: Path, token: str) -> None:
        self._path, self._token = path, token

    def read(self) -> Credential:
        """While the file is being replaced, the last token serves."""
        problem = "it is empty"
        try:
            self._token = self._path.read_text("utf-8-sig", "replace").strip() or self._token
        except OSError as error:
            problem = str(error.strerror)
        if not self._token:
            raise SetupError(f"could not get credentials from {self._path}: {problem}")
        return Credential(_bearer(self._token, str(self._path)), expiry=_AT_ONCE)


def _from_plugin(plugin: Object, cluster: Object) -> Credential:
    status, origin = run_plugin(plugin, cluster), f"the plugin {plugin['command']}"
    pair = (status.get("clientCertificateData", ""), status.get("clientKeyData", ""))
    try:
        until = status.get("expirationTimestamp")
        expiry = parse_timestamp(until) / SECOND if until else math.inf
    except (TypeError, ValueError):
        raise SetupError(f"{origin} gave an expirationTimestamp that is not RFC 3339") from None
    authorization = _bearer(status["token"], origin) if status.get("token") else ""
    return Credential(authorization, pair if all(pair) else None, expiry)


def _from_provider(user: Object) -> Credential:
    """The official client keeps a refreshed token in `user`, and knows when it expires."""
    configuration, problem = Configuration(), "it gave no token"
    try:
        document = single_context({"server": "http://unused"}, user, "")
        KubeConfigLoader(document).load_and_set(configuration)
    except Exception as error:  # From any of three libraries, whose messages quote tokens.
        problem = f"it failed with {type(error).__name__}"
    if authorization := headers_of(configuration).get("authorization"):
        return Credential(authorization, expiry=time.time() + 60)
    raise SetupError(f"could not get credentials from the auth-provider: {problem}; log in again")


def _bearer(token: object, origin: str) -> str:
    text = str(token).strip()
    if not (text.isascii() and text.isprintable()):
        raise SetupError(f"the token from {origin} must be one line of ASCII")
    return f"Bearer {text}"
