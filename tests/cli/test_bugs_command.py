import json

import pytest

from podproof.cli import main
from podproof.kube.versions import VersionRange
from podproof.runner import catalogue
from podproof.upstream_bugs import BUGS
from podproof.verdict.upgrades import affects, first_release_without, patch_with_every_fix


def sections(capsys, *versions):
    assert main(["bugs", *versions]) == 0
    blocks = capsys.readouterr().out.split("\n\n")
    return {block.split()[0]: block for block in blocks}


def test_an_upgrade_is_told_as_fixed_new_and_kept(capsys):
    found = sections(capsys, "1.29.4", "1.34.3")
    assert "kubernetes#125880: A deleted pod waits" in found["Fixed"]
    assert found["New"].splitlines()[0] == "New in 1.34.3: 1"
    assert "Fixed in 1.34.4. https://github.com/kubernetes/kubernetes/issues/136323" in found["New"]
    assert "#100277" in found["In"]
    assert found["Use"].startswith("Use 1.34.10 or later")
    assert "The data is from 20" in found["Use"]


@pytest.mark.parametrize("text", ["v1.33.5-eks-abc", "1.33.5-gke.1200", " V1.33.5+k3s1"])
def test_a_vendors_version_counts_as_its_release(capsys, text):
    assert sections(capsys, text) == sections(capsys, "1.33.5")


@pytest.mark.parametrize(
    ("version", "patch"),
    [("1.29.4", "1.29.10"), ("1.33.0", "1.33.6"), ("1.34.12", "1.34.12"), ("1.35.0", "1.35.7")],
)
def test_the_advised_patch_has_every_fix(version, patch):
    assert patch_with_every_fix(version) == patch


def test_a_bug_that_the_advised_patch_brings_is_named(capsys):
    assert "It also brings kubernetes#140881" in sections(capsys, "1.36.1")["Use"]


def test_a_release_that_is_newer_than_the_data_is_not_called_sound(capsys):
    assert "1.40 may have other bugs" in sections(capsys, "1.40.1")["This"]


def test_the_first_release_without_some_bugs_is_at_its_best_patch():
    link = "https://github.com/kubernetes/kubernetes/issues/{}".format
    assert first_release_without([link(115819), link(108266)], "1.29.4") == "1.34.10"
    assert first_release_without([link(141155)], "1.35.0") == ""


@pytest.mark.parametrize("text", ["latest", "1.24.3", "2.0", ""])
def test_what_is_no_known_release_is_bad_usage(capsys, text):
    with pytest.raises(SystemExit, match="2"):
        main(["bugs", text])
    assert repr(text) in capsys.readouterr().err


def test_json_has_the_same_lists(capsys):
    main(["bugs", "1.29.4", "1.34.3", "--json"])
    found = json.loads(capsys.readouterr().out)
    assert [(b["name"], b["patch"]) for b in found["brings"]] == [("kubernetes#136323", "1.34.4")]
    assert found["lowest_patch"] == "1.34.10"


def test_the_table_agrees_with_the_cases_and_with_itself():
    cases = catalogue.cases().values()
    assert {bug for case in cases for bug in case.bugs} == {bug for bug in BUGS if bug.versions}
    described = {c.observed.split(" ")[-1] for c in cases} | {case.id for case in cases}
    for bug in BUGS:
        assert bug.summary.endswith(".")
        assert all(VersionRange.parse(span).bounds for span in bug.versions)
        assert bug.versions or bug.link in described
        fixes = [word.strip(",") for word in bug.fixed_in.split() if word[0].isdigit()]
        assert not any(affects(bug, fix) for fix in fixes), bug.link
