"""Finds the script that a command stands for: a shell's own, or one assumed for a program."""

import posixpath
import re

from podproof.kube.errors import NotSimulated
from podproof.simulation.shell.processes import Process, UnknownProgram
from podproof.simulation.shell.state import State
from podproof.simulation.shell.streams import Pipe

_SHELLS = ("sh", "ash", "bash")
_BRACE_EXPANSION = re.compile(r"(?<!\$)\{[\w./-]*(\.\.|,)[\w.,/-]*\}")


def program_name(command: str) -> str:
    directory, name = posixpath.split(command)
    return name if directory in ("/bin", "/usr/bin") else command


async def shell_for(process: Process, argv: list[str], env: dict[str, str]) -> tuple[State, str]:
    name = program_name(argv[0])
    variables = env | {"PWD": process.cwd}
    variables.pop("IFS", None)
    state = State(process, process.pid, argv[0], argv[1:], variables, set(variables))
    if name in _SHELLS:
        script = await _requested_script(state)
        if name == "bash" and (braces := _BRACE_EXPANSION.search(script)):
            raise NotSimulated(f"bash's brace expansion `{braces[0]}`", "use seq or a list")
    elif "/" in name and process.table.files.read(process.path(name)) is not None:
        raise NotSimulated(f"the permission to execute {name}", f"run it as `sh {name}`")
    else:
        is_piped = any(isinstance(process.descriptors[output], Pipe) for output in (1, 2))
        unknown = UnknownProgram(argv[0], process.in_exec, process.is_last_word, is_piped)
        script = process.table.assume(unknown)
    return state, script


async def _requested_script(state: State) -> str:
    process = state.process
    operands = state.take_options(state.arguments, also="c")
    state.arguments = operands[1:]
    if "c" in state.options:
        if not operands:
            state.abort("-c requires an argument")
        if state.arguments:
            state.name = state.arguments.pop(0)
        return operands[0]
    if not operands:
        return await process.read_all(process.descriptors[0])
    try:
        script = process.table.files.content(process.path(operands[0]))
    except OSError as error:
        state.abort(f"can't open '{operands[0]}': {error.strerror}")
    state.name = operands[0]
    state.may_be_replaced = False
    return script
