from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from podproof.errors import SetupError, UsageError
from podproof.kube import known_secrets
from podproof.reporting import files, json_report
from support.reports import finished_pod, report, result

MARKUP = '</pre></script><img src=x onerror="document.title=1"> ``` | [a](b) & \x1b[31m\x00'
SHOWN = MARKUP.replace("\x1b", r"\x1b").replace("\x00", r"\x00")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    cases = (
        result(id="api/fine"),
        result("known_failure", id="api/known", known_reason=MARKUP, message="old"),
        result("failed", id="gc/bad", message=MARKUP, pods=[finished_pod(MARKUP, log=MARKUP)]),
    )
    files.write_report(report(*cases), tmp_path)
    return tmp_path


def test_json_reads_back_as_written(folder):
    loaded = json_report.load(folder)
    assert loaded.cases[2].pods[0].containers[0].log == SHOWN
    assert json_report.render(loaded) == (folder / "report.json").read_text()


def test_junit_counts_and_keeps_text_as_text(folder):
    root = ElementTree.parse(folder / "junit.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == list("310")
    assert sum(int(suite.get("skipped")) for suite in root) == 1
    assert root.find("*/*[@name='gc/bad']/failure").text == f"It holds.\n\n{SHOWN}"
    assert root.find("*/*[@name='api/known']/skipped").get("message") == f"known failure: {SHOWN}"


def test_markdown_keeps_text_as_text(folder):
    page = MarkdownIt().render((folder / "summary.md").read_text())
    assert page.count("&lt;img src=x") == 3
    assert "<img" not in page
    assert "<a " not in page


@pytest.mark.parametrize(
    "credential",
    [
        "Authorization: Bearer made-up-SECRET",
        "https://admin:SECRET@example.invalid",
        "eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.SECRET",
        "-----BEGIN RSA PRIVATE KEY-----\nSECRET\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_no_file_holds_what_looks_like_a_credential(folder, credential):
    files.write_report(report(result("failed", message=credential), problems=[credential]), folder)
    for path in folder.iterdir():
        assert "[redacted]" in path.read_text()
        assert "SECRET" not in path.read_text()


@pytest.mark.parametrize("password", ["rotated-a-while-ago", "failed"])
def test_a_credential_of_no_shape_is_hidden_and_spoils_no_field(folder, password):
    known_secrets.remember(password)
    files.write_report(report(result("failed"), problems=[f"{password} was rejected"]), folder)
    written = json_report.load(folder)
    assert list(written.problems) == ["[redacted] was rejected"]
    assert [case.outcome for case in written.cases] == ["failed"]


def test_a_failed_write_leaves_the_old_file_whole(folder, monkeypatch):
    before = {path: path.read_bytes() for path in folder.iterdir()}

    def fill_the_disk(path, data):
        path.write_text(data[:10].decode())
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(SetupError, match=r"report\.json: No space left"):
        files.write_report(report(result()), folder)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_folder_that_cannot_be_written_is_refused_before_the_run(folder):
    with pytest.raises(UsageError, match="cannot write a report to"):
        files.prepare_folder(folder / "junit.xml")
