"""The worker process: it reads calls from standard input, and writes progress and results to its output."""

import os
import pickle
import struct
import sys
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


def _take_over(descriptor: int, stand_in: int) -> int:
    """Give a private copy of standard input or output, and leave `stand_in` for everyone else to use."""
    private = os.dup(descriptor)
    os.dup2(stand_in, descriptor)
    if sys.platform == "win32":
        import msvcrt
        from ctypes import c_void_p, windll

        # Windows has its own list of the streams, numbered down from -10, where the chart library looks.
        # In a bundle, or without a console, dup2 leaves a closed handle there.
        windll.kernel32.SetStdHandle(-10 - descriptor, c_void_p(msvcrt.get_osfhandle(descriptor)))
    return private


def main() -> None:
    # On Windows, loading NumPy asks about standard input, and hangs if a thread is waiting to read it.
    source = os.fdopen(_take_over(0, os.open(os.devnull, os.O_RDONLY)), "rb")
    # A stray print must not land among the answers.
    output = os.fdopen(_take_over(1, 2), "wb")
    calls = SimpleQueue[bytes]()
    Thread(target=_listen, args=[source, calls], daemon=True).start()
    while True:
        _answer(calls.get(), output)


if __name__ == "__main__":
    main()
