"""Query parameters."""

import re
from collections.abc import Sequence

from podproof.apiserver import statuses
from podproof.apiserver.validation import problems
from podproof.kube.client import Call


def flag(call: Call, name: str) -> bool:
    return call.query.get(name, "false").lower() not in ("false", "0")


def integer(call: Call, name: str) -> int | None:
    if (text := call.query.get(name)) is None:
        return None
    if not re.fullmatch(r"[+-]?[0-9]{1,19}", text):
        raise statuses.bad_request(f'strconv.ParseInt: parsing "{text}": invalid syntax')
    return int(text)


def requested_revision(call: Call) -> int:
    """0 where any revision will do."""
    text = call.query.get("resourceVersion") or "0"
    if not re.fullmatch(r"[0-9]{1,20}", text):
        why = f'strconv.ParseUint: parsing "{text}": invalid syntax'
        raise statuses.unclassified(str(problems.invalid("resourceVersion", text, why)))
    return int(text)


def is_dry_run(call: Call, in_body: Sequence[str] = ()) -> bool:
    modes = [call.query["dryRun"]] if "dryRun" in call.query else list(in_body)
    if set(modes) - {"All"}:
        verb = {"POST": "Create", "PUT": "Update"}.get(call.method, call.method.title())
        problem = problems.unsupported("dryRun", modes, ["All"])
        raise problems.rejection(f"{verb}Options", "meta.k8s.io", "", [problem])
    return bool(modes)
