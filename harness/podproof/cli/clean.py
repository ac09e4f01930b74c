"""Remove what killed runs left behind, sparing runs that are still live."""

import argparse
from pathlib import Path

from podproof.cli.output import say
from podproof.errors import SetupError, UsageError
from podproof.kube.errors import ApiError
from podproof.settings import namespace_name
from podproof.verdict.exit_status import NO_VERDICT


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--kept", action="store_true", help="also delete kept kind clusters")
    add("--context", metavar="NAME", help="also search this cluster for runs of other machines")
    add("--kubeconfig", type=Path, metavar="FILE", help="where that context is")
    meaning = "search this namespace, if the user may not search them all; repeatable"
    add("--namespace", action="append", type=namespace_name, metavar="NAME", help=meaning)
    meaning = "also remove other controllers' finalizers, which orphans whatever they guard"
    add("--force", action="store_true", help=meaning)


def execute(arguments: argparse.Namespace) -> int:
    from podproof.backends.real.clean import Cleaner, connection_to
    from podproof.backends.real.connection.kubeconfig import kubeconfig_files

    cluster = None
    if arguments.context:
        cluster = connection_to(kubeconfig_files(arguments.kubeconfig), arguments.context)
    elif arguments.kubeconfig or arguments.namespace:
        flag = "--kubeconfig" if arguments.kubeconfig else "--namespace"
        raise UsageError(f"{flag} needs --context NAME: podproof never uses the current one")
    cleaner = Cleaner(say, cluster, force=arguments.force)
    cleaner.clean_local_runs(kept=arguments.kept)
    if cluster:
        try:
            cleaner.clean_cluster(cluster, arguments.namespace or ())
        except ApiError as error:
            raise SetupError(f"the cluster refused the clean-up: {error}") from None
    if not cleaner.is_complete:
        say("the clean-up is not complete")
        return NO_VERDICT
    if cluster:
        say(f"no dead run has anything left on this machine or on {cluster.server}")
    else:
        say("this machine's dead runs have nothing left; --context NAME finds other machines' runs")
    return 0
