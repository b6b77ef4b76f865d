"""The yardstick for table.py: commit one row, then send each screen the bytes that it was handed."""

import asyncio
import sqlite3
import sys
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response, WebSocket, WebSocketDisconnect

app = FastAPI()
sockets: dict[int, WebSocket] = {}
messages: list[tuple[int, str | bytes]] = []


@app.websocket("/live/{screen}")
async def live(socket: WebSocket, screen: int) -> None:
    sockets[screen] = socket
    await socket.accept()
    with suppress(WebSocketDisconnect):
        await socket.receive_text()


@app.post("/load")
async def load(request: Request) -> Response:
    """Not timed: what the next command is to send. A compressed message comes as a list of its bytes."""
    loaded = await request.json()
    messages[:] = [(screen, sent if isinstance(sent, str) else bytes(sent)) for screen, sent in loaded]
    return Response()


@app.post("/commands")
async def command(request: Request) -> Response:
    await asyncio.to_thread(commit, await request.body())
    for screen, message in messages:
        socket = sockets[screen]
        await (socket.send_text(message) if isinstance(message, str) else socket.send_bytes(message))
    return Response()


def commit(body: bytes) -> None:
    database.execute("BEGIN IMMEDIATE")
    database.execute("INSERT INTO events VALUES (?)", [body])
    database.execute("COMMIT")


if __name__ == "__main__":
    database = sqlite3.connect(Path(sys.argv[1], "bare"), isolation_level=None, check_same_thread=False)
    database.execute("PRAGMA synchronous = EXTRA")
    database.execute("CREATE TABLE events (body)")
    uvicorn.run(
        app,
        port=int(sys.argv[2]),
        log_level="warning",
        access_log=False,
        ws="websockets-sansio",
        ws_per_message_deflate=False,
    )
