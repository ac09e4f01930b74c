"""Remove what killed runs left behind, sparing runs that are still live."""

import argparse
from pathlib import Path

from podproof.cli.output import say
from podproof.errors import SetupError, UsageError
from podproof.kube.errors import ApiError
from podproof.verdict.exit_status import NO_VERDICT


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kept", action="store_true", help="also delete kept kind clusters")
    parser.add_argument(
        "--context", metavar="NAME", help="also search this cluster for runs of other machines"
    )
    parser.add_argument("--kubeconfig", type=Path, metavar="FILE", help="where that context is")


def execute(arguments: argparse.Namespace) -> int:
    from podproof.backends.real.clean import clean_cluster, clean_local_runs
    from podproof.backends.real.connection.kubeconfig import kubeconfig_files

    if arguments.kubeconfig and not arguments.context:
        raise UsageError("--kubeconfig needs --context NAME: podproof never uses the current one")
    complete = clean_local_runs(say, kept=arguments.kept)
    if arguments.context:
        try:
            clean_cluster(kubeconfig_files(arguments.kubeconfig), arguments.context, say)
        except ApiError as error:
            raise SetupError(f"the cluster refused the clean-up: {error}") from None
    say("nothing else to clean" if complete else "some of it remains")
    return 0 if complete else NO_VERDICT
