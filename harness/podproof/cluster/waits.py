"""The part of `Cluster` that waits."""

from collections.abc import Callable, Mapping

from podproof.cluster import timeouts
from podproof.cluster.reading import Manifest, Objects, Reading, is_about, refers_to
from podproof.cluster.timeline.describe import summary_of
from podproof.cluster.waiting import follow, in_words
from podproof.kube.objects import Object, name_of
from podproof.kube.resources import EVENTS

__tracebackhide__ = True

_MOST_NAMES = 4


class Waits(Reading):
    def wait_for(
        self,
        obj: Manifest,
        condition: Callable[[Object], object],
        what: str = "",
        timeout: float = timeouts.WAIT,
    ) -> Object:
        """The first version of the object, from now on, that meets `condition`.

        `what` completes "waited for it to ..." in the failure.
        """
        what = what or in_words(condition)
        (met,) = self._wait_for_one(obj, lambda seen: seen and condition(seen[0]), what, timeout)
        return met

    def wait_until_gone(self, obj: Manifest, timeout: float = timeouts.WAIT) -> None:
        self._wait_for_one(obj, lambda found: not found, "be gone", timeout)

    def wait_for_all(
        self,
        kind: str,
        condition: Callable[[Objects], object],
        what: str = "",
        timeout: float = timeouts.WAIT,
        *,
        labels: Mapping[str, str] | None = None,
        owner: Manifest | None = None,
        namespace: str = "",
    ) -> Objects:
        """What `list` would select, once together the objects meet `condition`."""
        if isinstance(what, Mapping):
            raise TypeError(f"`what` takes words for the failure; did you mean labels={what}?")
        resource, namespace = self._all_of(kind, namespace)
        selected = self._selection(labels, owner)
        held, found = follow(self._driver, resource, namespace, selected, condition, timeout)
        if held:
            return found
        subject = "the " + ("pods" if kind == "Pod" else f"{resource.kind} objects")
        owners = [] if owner is None else [self.get(owner) or self._as_dict(owner)]
        subject += "".join(f" of {each['kind']} {name_of(each)}" for each in owners)
        shown = sorted(found, key=name_of)[:_MOST_NAMES]
        names = ", ".join(f"{name_of(each)} ({summary_of(each)})" for each in shown)
        seen = f"found {len(found)}: {names}" if found else "found none"
        awaited = f"{subject} to {what or in_words(condition)}; {seen}"
        raise self._observer.timeout(timeout, awaited, [*found, *owners])

    def wait_for_pods(
        self,
        condition: Callable[[Objects], object],
        what: str = "",
        timeout: float = timeouts.WAIT,
        *,
        labels: Mapping[str, str] | None = None,
    ) -> Objects:
        """The namespace's pods that have `labels`, once together they meet `condition`."""
        return self.wait_for_all("Pod", condition, what, timeout, labels=labels)

    def wait_for_event(
        self, obj: Manifest, reason: str, timeout: float = timeouts.WAIT, *, saying: str = ""
    ) -> Object:
        """An event about the object with this reason, however long ago it was published."""

        def wanted(event: Object) -> bool:
            return event.get("reason") == reason and saying in event.get("message", "")

        what = f"include a {reason} event" + (f" that says {saying!r}" if saying else "")
        events = self.wait_for_events(obj, lambda seen: any(map(wanted, seen)), what, timeout)
        return next(filter(wanted, events))

    def wait_for_events(
        self,
        obj: Manifest,
        condition: Callable[[Objects], object],
        what: str = "",
        timeout: float = timeouts.WAIT,
    ) -> Objects:
        """All events about the object, once together they meet `condition`."""
        obj = self._as_dict(obj)
        namespace = self._address(obj)[1] or "default"
        held, events = follow(
            self._driver, EVENTS, namespace, lambda e: is_about(obj, e), condition, timeout
        )
        if not held:
            seen = ", ".join(dict.fromkeys(event.get("reason", "") for event in events)) or "none"
            awaited = (
                f"the events about {name_of(obj)} to {what or in_words(condition)}; saw {seen}"
            )
            raise self._observer.timeout(timeout, awaited, [self.get(obj) or obj])
        return events

    def _wait_for_one(
        self, obj: Manifest, until: Callable[[Objects], object], what: str, timeout: float
    ) -> Objects:
        obj = self._as_dict(obj)
        resource, namespace, name = self._address(obj)
        held, found = follow(
            self._driver,
            resource,
            namespace,
            lambda o: refers_to(obj, o["metadata"]),
            until,
            timeout,
            name,
        )
        if not held:
            seen = f"; last seen: {summary_of(found[0])}" if found else ", but it is gone"
            awaited = f"{resource.kind} {name} to {what}{seen}"
            raise self._observer.timeout(timeout, awaited, found or [obj])
        return found
