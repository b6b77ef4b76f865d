"""A server process and its screens. The client is lean, since its own time would flatter a ratio."""

import json
import os
import re
import selectors
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

HOST = "127.0.0.1"
_PATIENCE = 60

Message = str | bytes
"""Bytes if it was sent compressed."""


class Screen:
    """Notes when bytes come, and leaves reading them until the clock has stopped."""

    def __init__(self, port: int, path: str, headers: Mapping[str, str]) -> None:
        self.socket = socket.create_connection((HOST, port), _PATIENCE)
        self._protocol = ClientProtocol(parse_uri(f"ws://{HOST}:{port}{path}"), max_size=None)
        self._chunks: list[bytes] = []
        self.heard = 0.0
        request = self._protocol.connect()
        request.headers.update(headers)
        self._protocol.send_request(request)
        self._flush()

    def receive(self) -> None:
        if not (chunk := self.socket.recv(1 << 18)):
            raise ConnectionError("the server closed a screen")
        self._chunks.append(chunk)
        self.heard = time.perf_counter()

    def messages(self) -> list[Message]:
        """Those that have come since the last call."""
        for chunk in self._chunks:
            self._protocol.receive_data(chunk)
        self._chunks.clear()
        if self._protocol.handshake_exc:
            raise self._protocol.handshake_exc
        self._flush()
        frames = (event for event in self._protocol.events_received() if isinstance(event, Frame))
        return [
            bytes(frame.data).decode() if frame.opcode is Opcode.TEXT else bytes(frame.data)
            for frame in frames
            if frame.opcode in (Opcode.TEXT, Opcode.BINARY) and frame.data != b"{}"
        ]

    def beat(self) -> None:
        self._protocol.send_text(b"")
        self._flush()

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self.socket.sendall(data)


class Server:
    def __init__(self, pid: int, port: int, stack: ExitStack) -> None:
        self._pid, self._port, self._stack = pid, port, stack
        self._http = stack.enter_context(closing(HTTPConnection(HOST, port, timeout=_PATIENCE)))
        self._selector = stack.enter_context(selectors.DefaultSelector())
        self._origin = {"origin": f"http://{HOST}:{port}"}
        self._used = self._sent = 0.0
        self.screens: list[Screen] = []

    def watch(self, path: str, headers: Mapping[str, str]) -> None:
        screen = Screen(self._port, path, {**self._origin, **headers})
        self._stack.callback(screen.socket.close)
        self._selector.register(screen.socket, selectors.EVENT_READ, screen)
        self.screens.append(screen)

    def ask(self, path: str, headers: Mapping[str, str], body: object = None) -> tuple[HTTPMessage, str]:
        """A GET, or with a body a POST. The screens are listened to until the answer comes."""
        # uvicorn drops a connection that has been idle for 5 seconds.
        if time.perf_counter() - self._used > 3:
            self._http.close()
            self._http.connect()
        data = None if body is None else json.dumps(body).encode()
        headers = {**self._origin, "content-type": "application/json", **headers}
        self._selector.register(connection := self._http.sock, selectors.EVENT_READ)
        self._sent = time.perf_counter()
        self._http.request("GET" if data is None else "POST", path, data, headers)
        self.listen(_PATIENCE)
        self._selector.unregister(connection)
        response = self._http.getresponse()
        text, self._used = response.read().decode(), time.perf_counter()
        if response.status >= 400:
            raise RuntimeError(f"{path} {body}: {response.status} {text}")
        return response.headers, text

    def listen(self, quiet: float) -> None:
        """Until an answer comes, or nothing has for so many seconds."""
        while ready := self._selector.select(quiet):
            for key, _ in ready:
                if key.data:
                    key.data.receive()
            if any(key.data is None for key, _ in ready):
                return

    def rest(self) -> None:
        """Until none of the server's threads is running."""
        threads = Path(f"/proc/{self._pid}/task")
        while any("(running)" in status.read_text() for status in threads.glob("*/status")):
            self.listen(0.002)

    def latency(self) -> float:
        """From sending the last request to the last byte that any screen has had."""
        if (seconds := max(screen.heard for screen in self.screens) - self._sent) < 0:
            raise RuntimeError("no screen heard of the command")
        return seconds

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self._pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


@contextmanager
def running(arguments: Sequence[str], env: Mapping[str, str]) -> Iterator[Server]:
    """Python with these arguments, and then a free port."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, *arguments, str(port)]
    with ExitStack() as stack:
        process = stack.enter_context(
            subprocess.Popen(command, env={**os.environ, **env}, stdout=subprocess.DEVNULL)
        )
        stack.callback(process.terminate)
        while not _answers(port):
            if process.poll() is not None:
                raise RuntimeError(f"{command} did not start")
            time.sleep(0.05)
        yield Server(process.pid, port, stack)


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
