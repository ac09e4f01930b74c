"""Carries a port-forward of the official client, which wants a socket that it can select on.

Whoever reads from it blocks in real time, so meanwhile the cluster's clock follows the wall's.
"""

import inspect
import select
import socket
from contextlib import suppress

from websocket import WebSocket, WebSocketException

from podproof.fake.apiserver import Session
from podproof.fake.edge.threads import OwnThread
from podproof.fake.edge.virtual_time import VirtualTime

_SELECT = inspect.unwrap(select.select)  # `cluster_time` may have wrapped it.
_TICK_SECONDS = 0.005


def carried(time: VirtualTime, session: Session) -> WebSocket:
    near, far = (_connected(end) for end in socket.socketpair())
    OwnThread(target=_carry, args=(time, session, far), daemon=True).start()
    return near


def _connected(end: socket.socket) -> WebSocket:
    websocket = WebSocket()
    websocket.sock, websocket.connected = end, True
    return websocket


def _carry(time: VirtualTime, session: Session, far: WebSocket) -> None:
    with suppress(OSError, WebSocketException):
        while far.connected and (data := time.poll(session)) is not None:
            if data:
                far.send_binary(data)
            elif not _SELECT([far], [], [], _TICK_SECONDS)[0]:
                time.tick(_TICK_SECONDS)
            elif isinstance(message := far.recv(), bytes):
                with time.changing():
                    session.send(message)
                time.tick(0)
        far.close()  # Its handshake lets the client pass on the last of the data.
    far.shutdown()  # type: ignore[no-untyped-call]
    time.close(session)
