"""Which of the things that podproof left out or dropped a workload may need.

If a workload fails and may have needed one, the failure says nothing about the application.
"""

from podproof.check.application import template_of, title_of
from podproof.check.borrowing import account_of
from podproof.check.confinement import claims_in, has_annotation
from podproof.kube.objects import Object, dig, entries_in, name_of

_BEFORE_A_START = (
    *("ConfigMap", "Secret", "ServiceAccount"),
    *("PersistentVolume", "RuntimeClass", "StorageClass"),
    *("Certificate", "ExternalSecret", "SealedSecret"),
)
"""The kinds that a pod may need before a container can run. The last three make Secrets."""
_ONCE_RUNNING = ("CustomResourceDefinition", "Service")
_CLOUD_ROLE = r"amazonaws\.com/|iam\.gke\.io/|azure\.workload\.identity/|role|identity"
_FILLED_BY_A_CONTROLLER = r"secret|cert|inject|replicat|reflect"
"""Such an annotation has a controller make a Secret, or put data into the object."""


def left_out_for(
    account: str, left_out: list[Object], support: list[Object], *, has_run: bool
) -> list[str]:
    """For a workload whose pods run as that account."""
    bindings = [obj for obj in support if any(s.get("name") == account for s in accounts_in(obj))]
    roles = [(dig(b, "roleRef", "kind"), dig(b, "roleRef", "name")) for b in bindings]
    return [
        title_of(obj)
        for obj in left_out
        if obj in bindings
        or (obj["kind"], name_of(obj)) in roles
        or obj["kind"] in (_ONCE_RUNNING if has_run else _BEFORE_A_START)
    ]


def dropped_from(workload: Object, support: list[Object], *, has_run: bool) -> list[str]:
    """What the objects lost in order to stay inside the namespace."""
    missed = [
        f"an annotation of {title_of(obj)}"
        for obj in support
        if obj["kind"] in ("ConfigMap", "Secret", "Service")
        and has_annotation(obj, _FILLED_BY_A_CONTROLLER)
    ]
    if not has_run:
        return missed
    own_account = ("ServiceAccount", account_of(workload))
    holders = [
        template_of(workload),
        *(o for o in support if (o["kind"], name_of(o)) == own_account),
    ]
    if any(has_annotation(holder, _CLOUD_ROLE) for holder in holders):
        missed.append("its cloud role")
    specs = [claim.get("spec") for obj in (workload, *support) for claim in claims_in(obj)]
    if any(
        dig(spec, key) for spec in specs for key in ("dataSource", "dataSourceRef", "volumeName")
    ):
        missed.append("the data of an existing volume")
    return missed


def accounts_in(binding: Object) -> list[Object]:
    subjects = binding.get("subjects") if binding["kind"].endswith("RoleBinding") else None
    return [subject for subject in entries_in(subjects) if subject.get("kind") == "ServiceAccount"]
