import json
import os
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from podproof.backends.real.connection.kubeconfig import connect, kubeconfig_files
from podproof.errors import SetupError, UsageError
from support.served_cluster import TOKEN, kubeconfig

SERVER = "https://cluster.invalid"
TEXT = kubeconfig(SERVER)
SPELLINGS = {
    "bom": TEXT.encode("utf-8-sig"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "comments": ("# Büro\n---\n" + TEXT.replace("\n", "  # why\n")).encode(),
    "a closing separator": (TEXT + "---\n").encode(),
    "json with tabs": json.dumps(yaml.safe_load(TEXT), indent="\t").encode(),
    "an empty path": TEXT.replace("    token", "    client-key: ''\n    token").encode(),
}


def assert_connects(files):
    configuration = connect(files, "test").configuration
    assert (configuration.host, configuration.key_file) == (SERVER, None)
    assert [c["value"] for c in configuration.auth_settings().values()] == [f"Bearer {TOKEN}"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_however_it_was_saved(config_file, spelling):
    config_file.write_bytes(SPELLINGS[spelling])
    assert_connects([config_file])


def test_the_first_file_wins_and_paths_are_relative_to_their_own(
    tmp_path, config_file, monkeypatch
):
    first = tmp_path / "first"
    first.write_text(TEXT.partition("users:")[0])
    config_file.write_text(kubeconfig("https://other.invalid").replace("token:", "tokenFile:"))
    (config_file.parent / TOKEN).write_text(TOKEN)
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join(map(str, [first, "missing", config_file])))
    assert_connects(kubeconfig_files(None))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no context 'test'.*it has: none"),
        (kubeconfig(SERVER, "other"), "it has: other"),
        ("just words", "is not a kubeconfig"),
        ("a: b\n c: d", "line 2: not valid YAML"),
        (TEXT + "since: 2024-13-45", "not valid YAML"),
        (TEXT + "---\n" + TEXT, "more than one YAML document"),
        (TEXT.replace("name: the-cluster", "name: other"), "cannot be used"),
        (TEXT.replace("name: the-user", "name: other"), "user 'the-user'"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_explained(config_file, text, cause):
    config_file.write_text(text)
    with pytest.raises(UsageError, match=cause) as raised:
        connect([config_file], "test")
    assert TOKEN not in str(raised.value)


def test_embedded_keys_are_written_only_to_the_runs_folder(new_backend, config_file):
    keys = "client-key-data: a2V5\n    client-certificate-data: Y2VydA=="
    config_file.write_text(TEXT.replace(f"token: {TOKEN}", keys))
    backend = new_backend()
    backend.check()
    assert Path(backend.driver.api_client.configuration.key_file).parent == backend.record.folder


def test_a_failed_credential_plugin_is_not_anonymous_access(config_file):
    plugin = "exec: {apiVersion: client.authentication.k8s.io/v1, command: 'false'}"
    config_file.write_text(TEXT.replace(f"token: {TOKEN}", plugin))
    with pytest.raises(SetupError, match="could not get credentials"):
        connect([config_file], "test")


def test_the_client_that_sends_no_token_cannot_be_installed(pytestconfig):
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]
    (client,) = (r for r in map(Requirement, project["dependencies"]) if r.name == "kubernetes")
    assert list(client.specifier.filter(["35.0.0", "36.0.0", "36.0.1"])) == ["35.0.0", "36.0.1"]
