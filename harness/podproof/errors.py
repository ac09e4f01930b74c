"""Problems that are the run's, not the cluster's. Their text is all that a user needs to see."""


class UsageError(Exception):
    """The command line or an input file is wrong."""


class SetupError(Exception):
    """There is no usable cluster, so there can be no verdict."""


class Inconclusive(Exception):
    """Something kept one test from judging the cluster, such as a lost reply. The run goes on."""


class LostReply(Inconclusive):
    """A write got no reply from the API server, so it may or may not have taken effect."""

    def __init__(self, request: str, cause: str) -> None:
        super().__init__(f"the reply to {request} was lost ({cause})")
