"""The part of both servers that one example owns: a namespace, and names with its prefix."""

import json
import time

from differential import objects
from differential.comparison import Pair
from podproof.kube import resources
from podproof.kube.client import JSON, MERGE_PATCH
from podproof.kube.objects import name_of

_CLUSTER_WIDE = (resources.NAMESPACES, resources.NODES)


class World:
    def __init__(self, fake, real, tally):
        # It sorts last, since whether a list goes on depends on unselected objects too.
        self.namespace = f"zz-podproof-{time.time_ns() // 1000:x}"
        self.pair = Pair(fake, real, tally)
        self._real = real
        self._foreign = {
            resource: [name_of(obj) for obj in self._list(resource)] for resource in _CLUSTER_WIDE
        }
        self._foreign[resources.NAMESPACES].append(self.namespace)
        # Admission reads this account from a cache, so a change to it would race.
        self._foreign[resources.SERVICE_ACCOUNTS] = ["default"]
        self.create(resources.NAMESPACES, self.namespace)
        account = self.create(resources.SERVICE_ACCOUNTS, "default")
        self.first_version = account["body"]["metadata"]["resourceVersion"]

    def name(self, resource, short):
        return short if resource.namespaced else f"{self.namespace}-{short}"

    def path(self, resource, name="", subresource=""):
        return resource.path(self.namespace, name, subresource)

    def scope(self, resource):
        """The field selector's terms that leave out whatever is not this example's."""
        return [f"metadata.name!={name}" for name in self._foreign.get(resource, ())]

    def create(self, resource, name):
        body = objects.manifest(resource, self.namespace, name)
        return self.pair.send("POST", self.path(resource), body=body, generated=False)

    def remove(self, resource, name):
        """From both servers, an object with no finalizers but a namespace's own."""
        for method, subresource, body in _removal(resource, name)[1:]:
            path = self.path(resource, name, subresource)
            self.pair.send(method, path, body=body, generated=False)

    def close(self, resource):
        """With no controllers, nothing goes unless it is made to."""
        for each in dict.fromkeys([resource, resources.SERVICE_ACCOUNTS, resources.NAMESPACES]):
            found = self._list(each)
            self._purge(each, [o for o in found if each.namespaced or self.namespace in name_of(o)])

    def _purge(self, resource, found):
        for obj in found:
            for method, subresource, body in _removal(resource, name_of(obj)):
                path = self.path(resource, name_of(obj), subresource)
                content_type = MERGE_PATCH if method == "PATCH" else JSON
                self._real.send(method, path, {}, json.dumps(body).encode(), content_type)

    def _list(self, resource):
        return self._real.send("GET", self.path(resource), {}, None, JSON)["body"]["items"]


def _removal(resource, name):
    steps = [
        ("PATCH", "", {"metadata": {"finalizers": None}}),
        ("DELETE", "", {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}),
    ]
    if resource == resources.NAMESPACES:
        steps.append(("PUT", "finalize", {"metadata": {"name": name}}))
    return steps
