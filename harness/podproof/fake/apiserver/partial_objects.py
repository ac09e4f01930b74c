"""Replies with only each object's metadata, for a client that asks for PartialObjectMetadata."""

import json

from podproof.fake.apiserver.wire import Stream, to_line
from podproof.kube.objects import Object

_VERSION = {"apiVersion": "meta.k8s.io/v1"}


def of_reply(reply: Object | Stream) -> Object | Stream:
    if not isinstance(reply, dict):
        return _Watch(reply)
    if "items" in reply and "uid" not in reply["metadata"]:
        items = list(map(_partial, reply["items"]))
        return _partial(reply) | {"kind": "PartialObjectMetadataList", "items": items}
    return _partial(reply)


def _partial(obj: Object) -> Object:
    if obj["kind"] == "Status":
        return obj
    return {"kind": "PartialObjectMetadata", **_VERSION, "metadata": obj["metadata"]}


class _Watch:
    def __init__(self, whole: Stream) -> None:
        self.content_type, self._whole = whole.content_type, whole

    def poll(self) -> bytes:
        events = map(json.loads, self._whole.poll().splitlines())
        return b"".join(to_line(event | {"object": _partial(event["object"])}) for event in events)

    @property
    def finished(self) -> bool:
        return self._whole.finished

    @property
    def wake_at(self) -> int | None:
        return self._whole.wake_at

    def close(self) -> None:
        self._whole.close()
