"""The manual's examples run, its links lead somewhere, and what it lists is what there is."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from podproof import cli
from podproof.features import Feature
from podproof.runner import catalogue, config_file
from podproof.settings import FLAGS, GATE_FLAGS
from podproof.verdict import known_failures

ROOT = Path(__file__).parent.parent
PAGES = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


def blocks(language):
    return [b for text in PAGES.values() for b in re.findall(f"(?s)```{language}\n(.*?)```", text)]


def test_the_python_examples_pass(pytester):
    examples = [block for block in blocks("python") if "def test_" in block]
    pytester.makepyfile(**{f"test_example_{n}": block for n, block in enumerate(examples)})
    result = pytester.runpytest_subprocess("-p", "podproof.runner.gate")
    result.assert_outcomes(passed=sum(block.count("def test_") for block in examples))


@pytest.mark.parametrize(
    "command", sorted(set(re.findall(r"(?m)^podproof ([^#&>\n]*)", "".join(blocks("sh")))))
)
def test_a_command_is_one_that_podproof_takes(command):
    assert cli.parser().parse_args(shlex.split(command)).command


@pytest.mark.parametrize("example", [b for b in blocks("yaml") if "known_failures:" in b])
def test_a_known_failures_example_opens(tmp_path, example):
    (tmp_path / "known.yaml").write_text(example)
    ids = [entry.case.id for entry in catalogue.entries()]
    assert len(known_failures.load(tmp_path / "known.yaml", ids)) == example.count("- id:")


def test_the_configuration_example_opens(tmp_path):
    (example,) = [block for block in blocks("yaml") if "namespace_metadata:" in block]
    (tmp_path / "podproof.yaml").write_text(example)
    assert config_file.read(tmp_path / "podproof.yaml")["backend"] == "existing"


def test_every_link_to_a_file_leads_to_one():
    links = [(page, to) for page, text in PAGES.items() for to in re.findall(r"\]\(([^)#]+)", text)]
    assert [to for page, to in links if "://" not in to and not (page.parent / to).exists()] == []


def test_every_flag_and_feature_is_documented():
    manual = "".join(text for page, text in PAGES.items() if page.name != "cases.md")
    names = [f"--{flag.name}" for flag in FLAGS + GATE_FLAGS] + [f"`{name}`" for name in Feature]
    assert [name for name in names if name not in manual] == []


def test_the_catalogue_is_current():
    script = runpy.run_path(str(ROOT / "scripts/generate_catalogue.py"))
    for path, text in script["pages"]().items():
        assert text == path.read_text(encoding="utf-8"), "run the script that generates it"
