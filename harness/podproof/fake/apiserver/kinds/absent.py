"""Kinds that a stock cluster has none of. They read as empty, and making one is refused."""

from podproof.fake.apiserver import catalogue
from podproof.fake.apiserver.kinds.common import OBJECTS
from podproof.fake.apiserver.strategy import Endpoint, Reply, State, Strategy
from podproof.kube.client import Call

_PLURALS = """
    csidrivers csistoragecapacities deviceclasses mutatingwebhookconfigurations resourceclaims
    resourceclaimtemplates resourceslices runtimeclasses validatingadmissionpolicies
    validatingadmissionpolicybindings validatingwebhookconfigurations volumeattachments
    volumeattributesclasses
"""


def _refuse(state: State, strategy: Strategy, call: Call) -> Reply:
    raise catalogue.missing_resource(strategy.resource.api_version, strategy.resource.plural)


_ENDPOINT = Endpoint({**OBJECTS.verbs, "create": _refuse, "patch": _refuse, "update": _refuse})
STRATEGIES = [
    Strategy(resource=resource, schema="any", endpoints={"": _ENDPOINT})
    for resource in catalogue.stock_resources()
    if resource.plural in _PLURALS.split()
]
