"""Makes SIGTERM and a closed terminal end a run as Ctrl-C does, and protects the clean-up."""

import signal
import threading
from typing import Any

_ENDINGS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


class Interrupts:
    def __init__(self) -> None:
        self._before: dict[int, Any] = {}
        self._armed = False

    def arm(self) -> None:
        if threading.current_thread() is threading.main_thread() and not self._before:
            # `nohup` ignores SIGHUP on purpose.
            wanted = (n for n in _ENDINGS if n.name != "SIGHUP" or not signal.getsignal(n))
            self._before = {number: signal.signal(number, self._handle) for number in wanted}
            self._armed = True

    def disarm(self) -> None:
        """From here on signals are ignored, so that the clean-up finishes."""
        self._armed = False

    def restore(self) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def _handle(self, *_: object) -> None:
        if self._armed:
            self._armed = False
            raise KeyboardInterrupt
