import pytest
from kubernetes import client

from podproof import ApiError
from podproof.kube.objects import name_of
from podproof.kube.pods import is_finished, is_ready, phase_of
from podproof_fixtures.controllers import deployment, job, replica_set
from podproof_fixtures.pods import container, pod


def config_map(**data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "cm"}, "data": data}


def bare(api_version, kind, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "x"}} | fields


def test_the_official_client_sees_what_the_cluster_started(cluster):
    cluster.start(pod("web"))
    found = client.CoreV1Api(cluster.api_client).read_namespaced_pod("web", cluster.namespace)
    assert found.status.container_statuses[0].state.running.started_at is not None


def test_apply_creates_and_then_patches(cluster):
    first = cluster.apply(config_map(a="1"))
    second = cluster.apply(config_map(b="2"))
    assert second["metadata"]["uid"] == first["metadata"]["uid"]
    assert second["data"] == {"a": "1", "b": "2"}


def test_a_listed_model_is_accepted_although_it_has_no_kind(cluster):
    cluster.apply(pod("web"))
    (model,) = client.CoreV1Api(cluster.api_client).list_namespaced_pod(cluster.namespace).items
    assert is_ready(cluster.wait_for(model, is_ready))


@pytest.mark.parametrize(
    ("manifest", "api", "lister"),
    [
        (deployment("web", 1), client.AppsV1Api, "deployment"),
        (job("once"), client.BatchV1Api, "job"),
        (bare("v1", "Service", spec={"ports": [{"port": 80}]}), client.CoreV1Api, "service"),
        (bare("coordination.k8s.io/v1", "Lease"), client.CoordinationV1Api, "lease"),
    ],
)
def test_a_listed_model_of_any_kind_can_be_changed_and_applied(cluster, manifest, api, lister):
    cluster.apply(manifest)
    (model,) = getattr(api(cluster.api_client), f"list_namespaced_{lister}")(
        cluster.namespace
    ).items
    cluster.sleep(5)  # Its controller writes a status, so the model is stale.
    model.metadata.annotations = {"changed": "yes"}
    assert cluster.apply(model)["metadata"]["annotations"]["changed"] == "yes"
    cluster.delete(model)
    cluster.wait_until_gone(model)


def test_models_serve_as_a_patch_and_as_parts_of_a_dict(cluster):
    spec = client.V1PodSpec(containers=[client.V1Container(name="app", image="nginx")])
    web = cluster.apply(bare("v1", "Pod", spec=spec))
    labelled = client.V1Pod(metadata=client.V1ObjectMeta(labels={"a": "b"}))
    assert cluster.patch(web, labelled)["metadata"]["labels"] == {"a": "b"}
    assert cluster.get(bare("v1", "Pod", metadata=client.V1ObjectMeta(name="x")))


def test_apply_removes_only_what_is_none_and_leaves_the_status(cluster):
    cluster.apply(config_map(a="1", b="2"))
    assert cluster.apply(config_map(a=None))["data"] == {"b": "2"}
    assert phase_of(cluster.apply(pod("web") | {"status": {"phase": "Failed"}})) == "Pending"


def test_deleting_a_manifest_without_a_name_spares_the_others(cluster):
    bystander = cluster.apply(config_map())
    generated = config_map() | {"metadata": {"generateName": "cm-"}}
    cluster.apply(generated)
    with pytest.raises(ValueError, match="has no name"):
        cluster.delete(generated)
    assert cluster.get(bystander)


def test_a_refusal_is_an_api_error_with_its_causes(cluster):
    with pytest.raises(ApiError) as refusal:
        cluster.apply(pod("Not_Valid"))
    assert (refusal.value.code, refusal.value.causes[0]["field"]) == (422, "metadata.name")


@pytest.mark.parametrize(
    ("manifest", "error", "message"),
    [
        ("kind: Pod\n", ValueError, "must name a file or a folder"),
        (7, TypeError, "expected a Kubernetes object"),
        ({"metadata": {"name": "x"}}, ValueError, "x needs both apiVersion and kind"),
    ],
)
def test_what_is_not_an_object_is_named(cluster, manifest, error, message):
    with pytest.raises(error, match=message):
        cluster.apply(manifest)


def test_a_wait_sees_a_state_that_passes(cluster):
    brief = cluster.apply(pod("brief", container(script="sleep 2"), restartPolicy="Never"))
    assert phase_of(cluster.wait_for(brief, is_ready)) == "Running"
    assert phase_of(cluster.wait_for(brief, is_finished)) == "Succeeded"


def test_a_wait_does_not_mistake_a_new_object_for_the_old(cluster):
    old = cluster.apply(config_map())
    cluster.delete(old)
    cluster.apply(config_map())
    with pytest.raises(AssertionError, match="but it is gone"):
        cluster.wait_for(old, lambda _: True, timeout=1)


def test_an_impossible_wait_tells_what_it_awaited_and_all_that_happened(cluster):
    crashing = cluster.apply(pod("crashing", container(script="exit 3")))
    with pytest.raises(AssertionError) as failure:
        cluster.wait_for(crashing, is_finished, timeout=20)
    text = str(failure.value)
    assert text.startswith("waited 20 s for Pod crashing to satisfy is_finished")
    for part in ("exitCode: 3", "BackOff: Back-off restarting", "app exited"):
        assert part in text


def test_a_failed_wait_does_not_show_a_secret(cluster):
    secret = config_map() | {"kind": "Secret", "stringData": {"password": "hunter2"}}
    with pytest.raises(AssertionError) as failure:
        cluster.wait_until_gone(cluster.apply(secret), timeout=1)
    assert "hunter2" not in str(failure.value)
    assert "aHVudGVyMg" not in str(failure.value)


def test_start_fails_at_once_for_a_pod_that_has_ended(cluster):
    doomed = pod("doomed", init=[container("init", "exit 1")], restartPolicy="Never")
    with pytest.raises(AssertionError, match="doomed ended without being Ready"):
        cluster.start(doomed)


def test_wait_for_pods_looks_only_at_the_labelled_ones(cluster):
    cluster.apply(pod("bystander"))
    cluster.apply(replica_set("web", 3))
    pods = cluster.wait_for_pods(lambda pods: sum(map(is_ready, pods)) == 3, labels={"app": "web"})
    assert [name_of(found)[:4] for found in pods] == ["web-"] * 3


def test_changing_a_result_changes_nothing_in_the_cluster(cluster):
    seen = cluster.start(pod("web"))
    seen["status"]["phase"] = "Broken"
    cluster.timeline(seen).pods[-1]["status"]["phase"] = "Broken"
    assert phase_of(cluster.get(seen)) == "Running"


def test_logs_are_those_of_the_current_or_the_previous_run(cluster):
    script = "if [ -f /data/ran ]; then echo second; sleep 99; fi; touch /data/ran; echo first"
    mounts = [{"name": "data", "mountPath": "/data"}]
    app = container(script=script, volumeMounts=mounts)
    twice = cluster.start(pod("twice", app, volumes=[{"name": "data", "emptyDir": {}}]))
    assert (cluster.logs(twice), cluster.logs(twice, previous=True)) == ("second\n", "first\n")


def test_the_action_log_says_who_did_what(cluster):
    cluster.start(pod("web"))
    writes = [
        (action.actor, action.verb, action.subresource)
        for action in cluster.actions
        if action.resource.kind == "Pod" and action.verb not in ("get", "list")
    ]
    assert writes[:3] == [
        ("podproof", "create", ""),
        ("default-scheduler", "create", "binding"),
        ("kubelet", "update", "status"),
    ]


@pytest.mark.parametrize("name", ["#todo", "?x", "kept#x", "kept?x", "%6bept"])
def test_an_odd_name_addresses_no_other_object(cluster, name):
    def config_map(name):
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}

    kept = cluster.apply(config_map("kept"))
    with pytest.raises(ApiError, match="not found"):
        cluster.delete(config_map(name))
    assert cluster.get(kept) == kept


@pytest.mark.parametrize("name", [".", "..", "../pods"])
def test_a_name_that_is_a_path_is_refused(cluster, name):
    with pytest.raises(ValueError, match="no object can be named"):
        cluster.delete({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}})


def test_an_endless_wait_is_refused(cluster):
    with pytest.raises(ValueError, match="give a finite number"):
        cluster.sleep(float("inf"))


def test_a_misspelt_field_gives_a_warning(cluster):
    with pytest.warns(UserWarning, match=r"Pod has no field spec\.restart_policy"):
        created = cluster.apply(pod(restart_policy="Never"))
    with pytest.warns(UserWarning, match=r"Pod has no field metadata\.label,"):
        cluster.patch(created, {"metadata": {"label": {"a": "b"}}})


def test_a_condition_that_reads_an_absent_field_is_shown_the_object(cluster):
    with pytest.raises(KeyError, match=r"(?s)read it with \.get.*Last state of web"):
        cluster.wait_for(cluster.apply(deployment()), lambda seen: seen["status"]["readyReplicas"])


def test_a_failed_wait_quotes_only_the_lambda(cluster):
    with pytest.raises(AssertionError, match=r"satisfy lambda pods: len\(pods\); found none"):
        cluster.wait_for_pods(lambda pods: len(pods))


def test_start_takes_only_a_pod(cluster):
    with pytest.raises(ValueError, match="for a Job, use apply"):
        cluster.start(job())
    assert cluster.get(job()) is None


def test_labels_are_a_dict(cluster):
    with pytest.raises(TypeError, match="takes a dict"):
        cluster.wait_for_pods(bool, labels="app=web")


def test_a_misspelt_moment_gets_a_suggestion(cluster):
    with pytest.raises(AssertionError, match=r"did you mean app started\?"):
        cluster.timeline(cluster.start(pod())).assert_order("app start", "Ready=True")
