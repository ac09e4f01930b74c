import codecs

import pytest

from podproof.errors import UsageError
from podproof.verdict import known_failures

IDS = ["pod_gc/orphaned/no-nodes", "pod_gc/terminated/oldest"]
ENTRY = "# Accepted for now\n- id: pod_gc/orphaned/*\n  reason: Überholt  # by whom?\n"


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "known failures.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return known_failures.load(path, IDS)

    return load


@pytest.mark.parametrize(
    "content",
    [
        ENTRY,
        f"---\nformat: 1\nknown_failures:\n{ENTRY}---\n",
        codecs.BOM_UTF8 + ENTRY.replace("\n", "\r\n").encode(),
        ENTRY.encode("utf-16"),
        codecs.BOM_UTF16_BE + ENTRY.encode("utf-16-be"),
        '[\n\t{"id": "pod_gc/orphaned/*", "reason": "Überholt"}\n]',
    ],
)
def test_a_file_opens_however_it_was_saved(load, content):
    reasons = [known_failures.reason_for(load(content), case_id, "v1.34.3") for case_id in IDS]
    assert reasons == ["Überholt", ""]


@pytest.mark.parametrize("content", ["", "# none yet\n", "known_failures:\n", "[]"])
def test_a_file_may_list_nothing(load, content):
    assert load(content) == []


@pytest.mark.parametrize(
    ("versions", "covered"),
    [
        ("1.30", ["1.30.9-eks-1"]),
        ("v1.29.x", ["1.29.4"]),
        ("1.29.5", []),
        ('"<=1.30"', ["1.29.4", "1.30.9-eks-1"]),
        ('">1.29"', ["1.30.9-eks-1", "1.31.0+k3s1"]),
        ('">= 1.29.5, <1.31"', ["1.30.9-eks-1"]),
        ('">=1.29 !=1.30"', ["1.29.4", "1.31.0+k3s1"]),
    ],
)
def test_an_entry_covers_only_its_versions(load, versions, covered):
    entries = load(f"{ENTRY}  versions: {versions}\n")
    servers = ["1.29.4", "1.30.9-eks-1", "1.31.0+k3s1"]
    assert [s for s in servers if known_failures.reason_for(entries, IDS[0], f"v{s}")] == covered


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("- reason: x\n  id: pod_gc/orphan/no-node", f"line 2: no case .* nearest is {IDS[0]}"),
        ("- id: pod_gc/*", "line 1: this entry has no reason"),
        ("- id: pod_gc/*\n  reason:", "line 1: this entry has no reason"),
        (f"{ENTRY}  version: 1.29", "line 4: unknown key 'version'"),
        (f"{ENTRY}  id: pod_gc/*", "line 4: id is given twice"),
        (f"{ENTRY}  versions: old", "line 4: this is not a version range"),
        (f"{ENTRY}  versions: 1.29, 1.30", "line 4: this is not a version range"),
        (f"{ENTRY}  versions: >=1.29", "line 4: not valid YAML.* in quotes"),
        ("- id: */no-nodes", "line 1: not valid YAML.* in quotes"),
        ("- pod_gc/*", "line 1: expected an entry with the keys id, reason, versions"),
        ("format: 2", "line 1: this podproof reads format 1; upgrade it"),
        (ENTRY.encode("cp1252"), "line 3: not valid text; save the file as UTF-8"),
        (f"# {'既知' * 20}\n{ENTRY}\x1b", "line 5: it holds a control character"),
        (f"{ENTRY}\x1b".encode("utf-16"), "line 4: it holds a control character"),
        ("[" * 5000, "line 1: not valid YAML: it is nested too deeply"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_a_mistake_is_named_with_its_file_and_line(load, content, message):
    with pytest.raises(UsageError, match=f"known failures.yaml, {message}"):
        load(content)
