"""One request of an ApiClient, parsed once for all the steps that it passes."""

import copy
import json
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from urllib3 import Timeout

from podproof.kube.objects import Object, dig
from podproof.kube.resources import Resource

USER_AGENT = "podproof"
"""Tells the harness's own requests from those of the code under test."""
READS = ("GET", "HEAD", "OPTIONS")

_PATH = re.compile(
    r"/(?:api|apis(?=/[^/]+/))/(v1|[^/]+/[^/]+)(?:/namespaces/([^/]+)(?=/(?!status$|finalize$)))?"
    r"/([^/]+)(?:/([^/]+))?(?:/(.+))?"
)
_GROUPS_WITH_PODS = ("", "apps", "batch")
_GROUPS_OF_REVIEWS = ("authorization.k8s.io", "authentication.k8s.io")


class Request:
    """Takes the options of urllib3's `request`. What only steps need is parsed when one asks."""

    def __init__(self, method: str, target: str, options: Mapping[str, Any]) -> None:
        self.method = method
        # Clients 35 and 36 pass the query of a GET in `fields`.
        if fields := options.get("fields"):
            target += f"?{urlencode(fields)}"
        self.target = target
        """The path and the query, without any prefix that the server's address has."""
        _, _, self.path, query, _ = urlsplit(target)
        self.query = dict(parse_qsl(query, keep_blank_values=True)) if query else {}
        self.headers: Mapping[str, str] = options.get("headers") or {}
        data = options.get("body") or b""
        self.data: bytes = data.encode() if isinstance(data, str) else data
        self.timeout: Timeout | None = options.get("timeout")
        self.retries: Any = options.get("retries")
        self.preload_content: bool = options.get("preload_content", True)

    def __str__(self) -> str:
        return f"{self.method} {self.path}"

    def with_body(self, body: Any) -> "Request":
        """The same request with this JSON value as its body."""
        if body is self.body or body == self.body:
            return self
        changed = copy.copy(self)
        changed.body, changed.data = body, json.dumps(body).encode()
        return changed

    @cached_property
    def body(self) -> Any:
        """None unless it is JSON."""
        try:
            return json.loads(self.data)
        except ValueError:
            return None

    @cached_property
    def _address(self) -> tuple[Resource, str, str, str]:
        match = _PATH.fullmatch(self.path)
        parts = match.groups("") if match else [""] * _PATH.groups
        api_version, namespace, plural, name, subresource = map(unquote, parts)
        return Resource(api_version, "", plural, bool(namespace)), namespace, name, subresource

    @property
    def resource(self) -> Resource:
        """Its kind is unknown. Its plural is empty for a path such as `/version`."""
        return self._address[0]

    @property
    def namespace(self) -> str:
        return self._address[1]

    @property
    def name(self) -> str:
        return self._address[2]

    @property
    def subresource(self) -> str:
        return self._address[3]

    @property
    def plural(self) -> str:
        """Of a built-in kind. A custom kind may be called `jobs` too."""
        return self.resource.plural if self.resource.group in _GROUPS_WITH_PODS else ""

    @property
    def object(self) -> Object | None:
        """The body, if it is an object of the resource or a merge patch to one."""
        return self.body if isinstance(self.body, dict) and not self.subresource else None

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "")

    @property
    def by_harness(self) -> bool:
        """Whether `Cluster` or a suite's helper sent it, and not the official client."""
        return self.headers.get("User-Agent") == USER_AGENT

    @property
    def is_stream(self) -> bool:
        return any(self.query.get(key, "").lower() in ("true", "1") for key in ("watch", "follow"))

    @property
    def changes_nothing(self) -> bool:
        """Whether it is a read, a dry run, an access review or a request for a token."""
        return bool(
            self.method in READS
            or self.query.get("dryRun")
            or (self.method == "DELETE" and dig(self.body, "dryRun"))
            or self.resource.group in _GROUPS_OF_REVIEWS
            or (self.plural, self.subresource) == ("serviceaccounts", "token")
        )
