"""The worker process: it reads calls from standard input, and writes progress and results to its output."""

import os
import pickle
import struct
import time
import traceback
from queue import SimpleQueue
from threading import Lock, Thread
from typing import BinaryIO

from whosup.errors import Refused
from whosup.web.workshop.advice import for_the_page

LENGTH = struct.Struct("!Q")
_PROGRESS_SECONDS = 0.1


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return LENGTH.pack(len(data)) + data


def _listen(source: BinaryIO, calls: SimpleQueue[bytes]) -> None:
    while len(head := source.read(LENGTH.size)) == LENGTH.size:
        calls.put(source.read(*LENGTH.unpack(head)))
    # The server is gone, even if it was killed outright, so nobody wants the work in hand.
    os._exit(0)


def _answer(call: bytes, output: BinaryIO) -> None:
    lock, last = Lock(), 0.0

    def send(kind: str, value: object) -> None:
        with lock:
            output.write(framed((kind, value)))
            output.flush()

    def progress(done: int, total: int) -> None:
        nonlocal last
        if done >= total or time.monotonic() - last > _PROGRESS_SECONDS:
            last = time.monotonic()
            send("progress", (int(done), int(total)))

    # Only plain values go back: to unpickle NumPy's would import it into the server.
    try:
        task, arguments = pickle.loads(call)
        send("result", task(*arguments, progress))
    except Refused as error:
        send("refused", (for_the_page(error.cause), error.source, error.line))
    except Exception:
        traceback.print_exc()
        send("refused", ("the lab failed on this; the server's terminal has the details",))


def main() -> None:
    # A stray print must not land among the answers.
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # On Windows, loading NumPy asks about standard input, and hangs if a thread is waiting to read it.
    source = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    calls = SimpleQueue[bytes]()
    Thread(target=_listen, args=[source, calls], daemon=True).start()
    while True:
        _answer(calls.get(), output)


if __name__ == "__main__":
    main()
