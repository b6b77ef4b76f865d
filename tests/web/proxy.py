"""A small HTTPS reverse proxy on loopback, standing in for a tunnel."""

import asyncio
import re
import ssl
from contextlib import contextmanager, suppress
from threading import Thread

import trustme


class Proxy:
    def __init__(self, rewrites_host, says_https):
        self.rewrites_host, self.says_https = rewrites_host, says_https
        self.behind = None
        """The table's port."""
        authority = trustme.CA()
        self.certificate, self.trust = (
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )
        authority.issue_cert("localhost").configure_cert(self.certificate)
        authority.configure_trust(self.trust)

    def _passed_on(self, head):
        if self.rewrites_host:
            head = re.sub(rb"(?im)^host:[^\r]*", b"Host: 127.0.0.1:%d" % self.behind, head)
        # One request a connection, so that only the first head needs reading.
        head = re.sub(rb"(?im)^connection: keep-alive", b"Connection: close", head)
        return (
            head[:-2]
            + b"X-Forwarded-Proto: https\r\nX-Forwarded-For: 127.0.0.77\r\n" * self.says_https
            + b"\r\n"
        )

    async def relay(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            head = await reader.readuntil(b"\r\n\r\n")
            table_reader, table_writer = await asyncio.open_connection("127.0.0.1", self.behind)
            table_writer.write(self._passed_on(head))
            await asyncio.gather(_pipe(reader, table_writer), _pipe(table_reader, writer))


async def _pipe(reader, writer):
    try:
        while data := await reader.read(65536):
            writer.write(data)
    finally:
        writer.close()


@contextmanager
def https_proxy(rewrites_host, says_https):
    proxy = Proxy(rewrites_host, says_https)
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        server = runner.run(asyncio.start_server(proxy.relay, "127.0.0.1", 0, ssl=proxy.certificate))
        proxy.url, loop = f"https://localhost:{server.sockets[0].getsockname()[1]}", runner.get_loop()
        thread = Thread(target=loop.run_forever)
        thread.start()
        try:
            yield proxy
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            server.close()
