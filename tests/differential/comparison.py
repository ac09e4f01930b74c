"""Sends each request to both servers, and keeps the tally of replies and differences."""

import json
import time
from collections import Counter
from dataclasses import dataclass, field

from deepdiff import DeepDiff

from differential.known import KNOWN
from differential.normalise import Normaliser
from podproof.kube.client import JSON


@dataclass
class Tally:
    codes: Counter = field(default_factory=Counter)
    events: int = 0
    differences: list = field(default_factory=list)

    def __str__(self):
        mix = ", ".join(f"{code}: {count}" for code, count in sorted(self.codes.items()))
        return (
            f"{self.codes.total()} requests ({mix}), {self.events} watch events, "
            f"{len(self.differences)} unlisted differences"
        )


def _keep_clear_of_the_next_second():
    """Managers are ordered by the second of their writes, which must be the same on both sides."""
    if (left := 1 - time.time() % 1) < 0.1:
        time.sleep(left)


class Pair:
    """Once a difference may have left the stores unequal, `diverged` is set."""

    def __init__(self, fake, real, tally):
        self._sides = [(fake, Normaliser()), (real, Normaliser())]
        self._tally = tally
        self._exchanges = 0
        self.diverged = False

    def send(self, method, path, query=None, body=None, content_type=JSON, *, generated=True):
        """The real server's normalised reply. Setting up is compared too, but is not counted."""
        self._exchanges += 1
        if method != "GET":
            _keep_clear_of_the_next_second()
        query = query or {}
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        fake, real = (
            self._exchange(*side, method, path, query, text, content_type) for side in self._sides
        )
        if generated:
            self._tally.codes[real["code"]] += 1
        if isinstance(real["body"], list):
            self._tally.events += len(real["body"])
        if fake != real:
            self.diverged |= min(fake["code"], real["code"]) < 300
            diff = DeepDiff(real, fake, verbose_level=2, threshold_to_diff_deeper=0)
            self._tally.differences.append(
                f"{method} {path} {query} {content_type} {text}\n"
                f"From the real reply ({real['code']}) to the fake's ({fake['code']}):\n"
                f"{diff.pretty()}"
            )
        return real

    def _exchange(self, server, normaliser, method, path, query, text, content_type):
        restore = normaliser.request
        query = {name: restore(value) for name, value in query.items()}
        data = None if text is None else restore(text).encode()
        reply = server.send(method, restore(path), query, data, content_type)
        for hide in KNOWN:
            hide(reply)
        return normaliser.reply(reply, self._exchanges)
