"""Gets podproof's own writes through a flaky path, such as a namespace or the clean-up.

These writes only ask for a state, and no rule is judged by their replies. So, unlike a test's
write, one whose reply is lost can be sent again.
"""

import secrets
import time
from dataclasses import replace
from functools import partial
from typing import TypeVar

from urllib3 import BaseHTTPResponse, HTTPResponse

from podproof.backends.real.connection import retries
from podproof.backends.real.connection.lost_replies import reply_unless_lost
from podproof.cluster.profile.interception import Send, Write, intercept, reply_of
from podproof.kube.http import HttpApi
from podproof.kube.objects import Object, dig, without

_Api = TypeVar("_Api", bound=HttpApi)


def for_housekeeping(http: _Api) -> _Api:
    """From now on, each write of this client is repeated until it gets a reply."""
    intercept(http.api_client, partial(_insist, http))
    return http


def _insist(http: HttpApi, write: Write, send: Send) -> BaseHTTPResponse:
    write = _with_a_name(write)
    if (response := reply_unless_lost(write, send)) is not None:
        return response
    for pause in retries.PAUSES:
        time.sleep(pause)
        if (response := reply_unless_lost(write, send)) is not None:
            return _allowing_for_an_earlier_attempt(http, write, response)
    return _allowing_for_an_earlier_attempt(http, write, send(write.body))


def _with_a_name(write: Write) -> Write:
    """A name is chosen here, because the server would generate a new one for each attempt."""
    metadata = dig(write.object, "metadata", default={})
    if write.method != "POST" or "name" in metadata or "generateName" not in metadata:
        return write
    name = metadata["generateName"] + secrets.token_hex(4)
    named = without(metadata, "generateName") | {"name": name}
    return replace(write, body=write.body | {"metadata": named})


def _allowing_for_an_earlier_attempt(
    http: HttpApi, write: Write, response: BaseHTTPResponse
) -> BaseHTTPResponse:
    if write.method == "DELETE" and response.status == 404:
        return HTTPResponse(b"{}", status=200)
    if write.method == "POST" and write.object and response.status == 409:
        name = write.object["metadata"]["name"]
        stored = http.request("GET", write.resource.path(write.namespace, name))
        if stored.status == 200 and _has_the_marks_of(write.object, reply_of(stored)):
            return stored
    return response


def _has_the_marks_of(sent: Object, stored: Object) -> bool:
    """Another run may have created an object of that name, but it would carry that run's id."""
    return all(
        dig(stored, "metadata", field, key) == value
        for field in ("labels", "annotations")
        for key, value in dig(sent, "metadata", field, default={}).items()
    )
