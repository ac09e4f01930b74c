"""List the cases."""

import argparse
import json
from dataclasses import asdict

from podproof.kube.objects import Object
from podproof.runner import catalogue, config_file
from podproof.settings import FLAGS, SUITE, add_flags


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print an array of objects")
    add_flags(
        parser.add_argument, (flag for flag in (*FLAGS, SUITE) if flag.name in ("config", "suite"))
    )


def execute(arguments: argparse.Namespace) -> int:
    own = arguments.podproof_suite or config_file.stored_for(arguments).get("suite", ())
    entries = catalogue.entries(own)
    if arguments.json:
        print(json.dumps([_as_json(entry) for entry in entries], indent=2))
        return 0
    for entry in entries:
        print(f"{entry.case.id}  [{', '.join(entry.levels)}]\n    {entry.case.rule}")
        case = entry.case
        if source := case.observed or case.citation:
            print(f"    {case.basis.capitalize()}: {source}")
        if case.versions:
            print(f"    Versions: {case.versions}")
        if entry.case.reference_only:
            print(f"    Not at cluster level: {entry.case.reference_only}")
    return 0


def _as_json(entry: catalogue.Entry) -> Object:
    case = entry.case
    return {
        "id": case.id,
        "suite": case.suite,
        "levels": entry.levels,
        "upstream": asdict(case.upstream) if case.upstream else None,
        "rule": case.rule,
        "basis": case.basis,
        "source": case.citation or None,
        "observed": case.observed or None,
        "versions": case.versions or None,
        "bugs": [asdict(bug) for bug in case.bugs],
        "needs": case.needs,
        "reference_only": case.reference_only,
    }
