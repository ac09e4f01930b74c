"""The composite action's script passes its inputs on as text, and its status back."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ACTION = yaml.safe_load((Path(__file__).parent.parent / "action.yml").read_text())


@pytest.mark.parametrize(
    ("args", "words"),
    [("", []), ("-k 'a or b'\n--suite $(pwd) *", ["-k", "a or b", "--suite", "$(pwd)", "*"])],
)
def test_the_script(tmp_path, args, words):
    programs = tmp_path / "podproof" / "bin"
    programs.mkdir(parents=True)
    (programs / "python").symlink_to(Path(sys.executable).resolve())
    (programs / "podproof").write_text("#!/bin/sh\nprintf '%s\\n' \"$@\"; exit 3")
    (programs / "podproof").chmod(0o755)
    given = {"COMMAND": "run", "ARGS": args, "REPORT": "my report"}
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": str(tmp_path / "output")}
    step = ACTION["runs"]["steps"][-1]
    assert step["env"].keys() == given.keys()

    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    result = subprocess.run(
        command, env=os.environ | given | runner, capture_output=True, text=True
    )

    assert result.stdout.splitlines() == ["run", *words, "--report", "my report"]
    assert (result.returncode, (tmp_path / "output").read_text()) == (3, "exit-status=3\n")
