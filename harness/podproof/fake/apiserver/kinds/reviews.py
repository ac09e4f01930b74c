"""What a client asks about itself. The fake enforces no RBAC, so the caller may do anything."""

from collections.abc import Callable

from podproof.fake.apiserver import bodies, statuses
from podproof.fake.apiserver.strategy import Endpoint, Reply, State, Strategy
from podproof.fake.apiserver.validation import problems
from podproof.kube.client import Call
from podproof.kube.objects import Object
from podproof.kube.resources import Resource

_ANYTHING = {
    "resourceRules": [{"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]}],
    "nonResourceRules": [{"verbs": ["*"], "nonResourceURLs": ["*"]}],
    "incomplete": False,
}
_USER = {"username": "podproof", "groups": ["system:masters", "system:authenticated"]}


def _review(group: str, kind: str, answer: Callable[[State, Object], Object]) -> Strategy:
    def create(state: State, strategy: Strategy, call: Call) -> Reply:
        asked = bodies.read(state, call, strategy.resource, strategy.schema)
        return 201, asked | {"status": answer(state, asked)}

    return Strategy(
        resource=Resource(f"{group}.k8s.io/v1", kind, f"{kind.lower()}s", False),
        schema=f"{group}.v1.{kind}",
        endpoints={"": Endpoint({"create": create})},
    )


def _access(state: State, review: Object) -> Object:
    if len(review["spec"]) != 1:
        why = "exactly one of nonResourceAttributes or resourceAttributes must be specified"
        problem = problems.invalid("spec.resourceAttributes", None, why)
        raise problems.rejection("", "authorization.k8s.io", "", [problem])
    return {"allowed": True}


def _token(state: State, review: Object) -> Object:
    if not (token := review["spec"].get("token")):
        raise statuses.bad_request("token is required for TokenReview in authentication")
    if token in state.tokens:
        return {"authenticated": True, "user": _USER}
    return {"user": {}, "error": "invalid bearer token"}


STRATEGIES = (
    _review("authentication", "TokenReview", _token),
    _review("authentication", "SelfSubjectReview", lambda *_: {"userInfo": _USER}),
    _review("authorization", "SelfSubjectAccessReview", _access),
    _review("authorization", "SelfSubjectRulesReview", lambda *_: _ANYTHING),
)
