"""The kinds that a new server serves. To add one, write its `Strategy` and list it here."""

from podproof.apiserver.kinds import controllers, namespaces, plain, pods

BUILT_IN = {
    strategy.resource: strategy
    for strategy in (
        plain.CONFIG_MAP,
        plain.EVENT,
        namespaces.NAMESPACE,
        plain.NODE,
        pods.POD,
        controllers.REPLICA_SET,
        controllers.REPLICATION_CONTROLLER,
        plain.SECRET,
        plain.SERVICE_ACCOUNT,
    )
}
