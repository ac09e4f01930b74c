"""The known bugs of Kubernetes. The cases, `explore`, `podproof bugs` and the manual read this."""

from podproof.cases import Bug

AS_OF = "2027-01-02"
"""When the table was last compared with the changelogs and the threads."""
NEWEST_RELEASE = (1, 37)
"""The table says nothing of the bugs that a later release brings."""


def _bug(number: int, summary: str, *versions: str, fixed_in: str = "", gate: str = "") -> Bug:
    link = f"https://github.com/kubernetes/kubernetes/issues/{number}"
    return Bug(link, versions, fixed_in, gate=gate, summary=summary)


def _without_a_thread(name: str, summary: str) -> Bug:
    """The id of the case that describes the bug stands in for its link."""
    return Bug(f"lifecycle/open-bugs/{name}", (), summary=summary)


_BROKEN_POD_STAYS = "A Parallel StatefulSet never replaces a pod whose revision did not turn Ready."

BUGS = (
    _bug(
        100277,
        "Ready pods turn unready for a moment when their kubelet restarts.",
        "<1.35",
        fixed_in="1.35",
    ),
    _bug(
        108266,
        "A ReplicaSet or a Deployment with minReadySeconds counts a pod as available far too late.",
        "<1.34",
        fixed_in="1.34",
    ),
    _bug(
        115819,
        "A pod that is deleted by force still gets its whole grace period.",
        "<1.31",
        fixed_in="1.31",
    ),
    _bug(116447, "A Deployment with a very long name gets no pods.", "<1.34", fixed_in="1.34"),
    _bug(
        119234,
        "A Parallel StatefulSet ignores minReadySeconds during an update.",
        "<1.34",
        fixed_in="1.34",
    ),
    _bug(
        122902,
        "A sidecar that has restarted is still shown as terminated.",
        "<1.29.3",
        fixed_in="1.29.3 or 1.30",
    ),
    _bug(
        123232,
        "A DaemonSet's rolling update takes down more pods than maxUnavailable allows.",
        "<1.29.10",
        ">=1.30, <1.30.6",
        fixed_in="1.29.10, 1.30.6 or 1.31",
    ),
    _bug(
        123775,
        "A Job is marked Failed while its pods are still running.",
        "<1.31",
        fixed_in="1.31",
    ),
    _bug(
        125370,
        "A pod loses its IP address from its status when it finishes.",
        "<1.29.8",
        ">=1.30, <1.30.4",
        fixed_in="1.29.8, 1.30.4 or 1.31",
    ),
    _bug(
        125880,
        "A deleted pod waits out its whole grace period if one of its sidecars is not running.",
        ">=1.29, <1.29.8",
        ">=1.30, <1.30.4",
        fixed_in="1.29.8, 1.30.4 or 1.31",
    ),
    _bug(
        126341,
        "A Succeeded pod can turn Failed when its kubelet restarts.",
        "<1.29.9",
        ">=1.30, <1.30.5",
        "1.31.0",
        fixed_in="1.29.9, 1.30.5 or 1.31.1",
    ),
    _bug(
        126650,
        "After a reboot, a pod is shown as Running while its init containers run again.",
        "<1.32",
        fixed_in="1.32",
    ),
    _bug(128083, "A pod that its kubelet rejects loses its QoS class.", "<1.32", fixed_in="1.32"),
    _bug(
        128798,
        "A Failed pod can hold up the rollout of a Deployment whose strategy is Recreate.",
        "<1.37",
        fixed_in="1.37",
    ),
    _bug(
        129907,
        "A pod whose postStart hook is a sleep action does not start.",
        ">=1.32, <1.32.3",
        fixed_in="1.32.3",
    ),
    _bug(
        132144,
        "A suspended Job that needs no completions never becomes Complete.",
        ">=1.32, <1.32.7",
        ">=1.33, <1.33.3",
        fixed_in="1.32.7 or 1.33.3",
    ),
    _bug(
        132826,
        "Under restartPolicy Never, a pod never starts if a sidecar with a startup probe crashes.",
        "<1.33.6",
        ">=1.34, <1.34.2",
        fixed_in="1.33.6 or 1.34.2",
    ),
    _bug(
        134521,
        "A Job that was suspended and then resumed never finishes.",
        ">=1.32, <1.32.10",
        ">=1.33, <1.33.6",
        ">=1.34, <1.34.2",
        fixed_in="1.32.10, 1.33.6 or 1.34.2",
    ),
    _bug(
        136323,
        "A container never starts if one of its variables has a $ before a non-ASCII letter.",
        ">=1.34, <1.34.4",
        ">=1.35, <1.35.1",
        fixed_in="1.34.4 or 1.35.1",
    ),
    _bug(
        137146,
        "After a kubelet restart, a container that crashes beside a probed sidecar stays down.",
        ">=1.35, <1.35.4",
        fixed_in="1.35.4 or 1.36",
    ),
    _bug(137409, _BROKEN_POD_STAYS, ">=1.35, <1.35.4", fixed_in="1.35.4"),
    _bug(137409, _BROKEN_POD_STAYS, "<1.35", fixed_in="1.35.4", gate="MaxUnavailableStatefulSet"),
    _bug(
        139428,
        "A Job reports no active pods during its back-off, although it has some.",
        "<1.34.10",
        ">=1.35, <1.35.7",
        ">=1.36, <1.36.3",
        fixed_in="1.34.10, 1.35.7 or 1.36.3",
    ),
    _bug(
        140881,
        "Exec readiness probes stop running while a pod terminates.",
        "1.35",
        ">=1.36.3, <1.37",
        fixed_in="1.37",
    ),
    _bug(
        141155,
        "A container that its liveness probe restarted counts as started before its startup probe.",
        ">=1.35, <1.38",
        fixed_in="1.38",
    ),
    Bug(
        "https://github.com/cri-o/cri-o/issues/7160",
        ("<1.35",),
        "CRI-O 1.35",
        runtime="cri-o",
        summary="CRI-O runs no exec probe in a container that is being stopped.",
    ),
    # Every release has the rest, so the fake has them too.
    _bug(83916, "A second deletion with a shorter grace period does not stop a pod sooner."),
    _bug(106682, "An exec probe whose program is missing is ignored, and never fails."),
    _bug(106896, "A terminating pod shows its containers as running until all have exited."),
    _bug(116032, "A pod that is deleted during its postStart hook is not stopped until it ends."),
    _bug(119377, "Under restartPolicy Never, a failed probe's own grace period is ignored."),
    _bug(138146, "A container that is being restarted when its pod is deleted starts once more."),
    _without_a_thread(
        "finished-pod-waits-for-its-sidecar",
        "A finished pod is not stopped while its last sidecar is starting again.",
    ),
    _without_a_thread(
        "deadline-makes-containers-ready",
        "A container that never passed its readiness probe can turn ready at the pod's deadline.",
    ),
)


def known_bug(*names: int | str) -> tuple[Bug, ...]:
    """Returns the rows for these bugs, each named by the last part of its link."""
    found = {name: [b for b in BUGS if b.link.endswith(f"/{name}")] for name in names}
    if unknown := [name for name, rows in found.items() if not rows]:
        raise LookupError(f"the table of known bugs has no {unknown[0]}")
    return tuple(row for rows in found.values() for row in rows)


def rows_at(link: str) -> list[Bug]:
    """Returns nothing for a bug that only a team's own case names."""
    return [bug for bug in BUGS if bug.link == link]
