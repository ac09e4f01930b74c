"""What a case does when the reply to one of its writes is lost.

Nobody knows whether such a write took effect, so the rest of that attempt proves nothing.
"""

from urllib3 import BaseHTTPResponse
from urllib3.exceptions import HTTPError

from podproof.backends.real.connection.retries import cause_of, is_trouble
from podproof.errors import LostReply
from podproof.kube.client import JSON_PATCH
from podproof.kube.objects import dig
from podproof.kube.steps import Send, Write

_REPEATS = 3


class CaseWrites:
    """Notes the lost replies in one attempt at a case.

    A long case would never get through a flaky path if every lost reply ended its attempt. So a
    shipped case sends a write again if a second one cannot add to the first, and carries on only
    if the server accepts it. A team's case just sees the error.
    """

    def __init__(self, *, is_shipped: bool) -> None:
        self.lost: LostReply | None = None
        """The first lost reply that no repeat made up for."""
        self.repeated: LostReply | None = None
        """The first lost reply that a repeat made up for."""
        self.answered = 0
        """How many writes were answered before `lost`."""
        self._is_shipped = is_shipped

    def handle(self, write: Write, send: Send) -> BaseHTTPResponse:
        __tracebackhide__ = True
        try:
            response = send(write.body)
        except (HTTPError, LostReply) as error:
            if not self._is_shipped:
                self.lost = self.lost or _lost(write, error)
                raise
            response = self._repeat(write, send, _lost(write, error))
        else:
            if _may_hide_a_write(write, response):
                lost = LostReply(str(write), f"status {response.status}")
                if self._is_shipped:
                    response = self._repeat(write, send, lost)
                else:
                    self.lost = self.lost or lost
        if not self.lost:
            self.answered += 1
        return response

    def _repeat(self, write: Write, send: Send, lost: LostReply) -> BaseHTTPResponse:
        __tracebackhide__ = True
        for _ in range(_REPEATS if _can_be_repeated(write) else 0):
            response = reply_unless_lost(write, send)
            if response is None:
                continue
            if response.status >= 300:
                break  # The first write may be the very reason for this refusal.
            self.repeated = self.repeated or lost
            return response
        self.lost = self.lost or lost
        raise lost from None


def reply_unless_lost(write: Write, send: Send) -> BaseHTTPResponse | None:
    """Sends the write once. Returns None if it is unknown whether it took effect."""
    try:
        response = send(write.body)
    except (HTTPError, LostReply):
        return None
    return None if _may_hide_a_write(write, response) else response


def _may_hide_a_write(write: Write, response: BaseHTTPResponse) -> bool:
    if write.changes_nothing or response.status == 429:
        return False
    return is_trouble(write, response)


def _can_be_repeated(write: Write) -> bool:
    """Whether it asks for a state of one named object, so that two leave what one would."""
    if write.method == "POST":
        return bool(dig(write.object, "metadata", "name"))
    return bool(write.name) and JSON_PATCH not in write.content_type


def _lost(write: Write, error: HTTPError | LostReply) -> LostReply:
    return error if isinstance(error, LostReply) else LostReply(str(write), cause_of(error))
