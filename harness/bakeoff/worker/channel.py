"""Messages between the host and a process: a JSON object, and optional bytes.

They have a socket of their own, because libraries print from C.
"""

from __future__ import annotations

import json
import socket
import struct
from collections.abc import Mapping, Sequence
from typing import Any

_SIZES = struct.Struct("!IQ")

Message = dict[str, Any]


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection

    @classmethod
    def inherited(cls, descriptor: int) -> Channel:
        connection = socket.socket(fileno=descriptor)
        connection.set_inheritable(False)
        connection.setblocking(True)
        return cls(connection)

    def send(self, message: Mapping[str, Any], payload: bytes = b"") -> None:
        text = json.dumps(message, default=repr).encode()
        self.socket.sendall(_SIZES.pack(len(text), len(payload)) + text)
        if payload:
            self.socket.sendall(payload)

    def receive(self) -> tuple[Message, bytes]:
        """The next message. Raises EOFError if the other end has gone."""
        text_size, payload_size = _SIZES.unpack(self._read(_SIZES.size))
        return json.loads(self._read(text_size)), self._read(payload_size)

    def send_descriptors(self, descriptors: Sequence[int]) -> None:
        socket.send_fds(self.socket, [b"."], descriptors)

    def receive_descriptors(self, count: int) -> list[int]:
        return socket.recv_fds(self.socket, 1, count)[1]

    def close(self) -> None:
        self.socket.close()

    def _read(self, size: int) -> bytes:
        # Unbuffered, so that `select` on the socket tells whether a message is waiting.
        parts = []
        while size:
            part = self.socket.recv(min(size, 1 << 20))
            if not part:
                raise EOFError
            parts.append(part)
            size -= len(part)
        return b"".join(parts)
