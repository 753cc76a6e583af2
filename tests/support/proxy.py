"""A proxy on loopback, HTTP and SOCKS5 on one port. It reaches only the loopback servers that it is given names for."""

import asyncio
import base64
import re
import ssl
import subprocess
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

USER, PASSWORD, PASSWORD_IN_A_URL = "me", "proxy/secret", "proxy%2Fsecret"


def certificate_in(folder):
    """For every name under kept.test. The file also holds its key."""
    path = folder / "kept.test.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=kept.test -addext"
    arguments = [*command.split(), "subjectAltName=DNS:*.kept.test", "-keyout", "-", "-out", "-"]
    path.write_bytes(subprocess.run(arguments, capture_output=True, check=True).stdout)
    return path


class Proxy:
    def __init__(self, certificate):
        self.certificate, self.port = certificate, None
        self.reached = set()
        self._ports, self._tasks = {}, set()

    def url(self, kind, password=PASSWORD_IN_A_URL):
        return f"{kind}://{USER}:{password}@127.0.0.1:{self.port}"

    def behind(self, name, url, scheme="https", port=None):
        """An address for that server which works only through this proxy."""
        self._ports[host := f"{name}.kept.test"] = urlsplit(url).port
        return f"{scheme}://{host}{f':{port}' if port else ''}{urlsplit(url).path}"

    @asynccontextmanager
    async def serving(self):
        server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.port = server.sockets[0].getsockname()[1]
        try:
            yield self
        finally:
            server.close()
            await asyncio.gather(*self._tasks)

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        with suppress(OSError, EOFError):
            first = await reader.readexactly(1)
            host, port, head = await (
                self._socks(reader, writer) if first == b"\5" else self._http(first, reader, writer)
            )
            if port == 443:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(self.certificate)
                await writer.start_tls(context)
            self.reached.add(host.removesuffix(".kept.test"))
            if host in self._ports:
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._ports[host])
                far_writer.write(head)
                await asyncio.gather(_pipe(reader, far_writer), _pipe(far_reader, writer))
        writer.close()

    async def _http(self, first, reader, writer):
        head = first + await reader.readuntil(b"\r\n\r\n")
        if base64.b64encode(f"{USER}:{PASSWORD}".encode()) not in head:
            writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
            raise EOFError
        method, target, _ = head.decode().split(maxsplit=2)
        if method != "CONNECT":
            # One request a connection, since the next may be for another server.
            return urlsplit(target).hostname, 80, re.sub(rb"(?i)connection: keep-alive", b"Connection: close", head)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        host, port = target.split(":")
        return host, int(port), b""

    async def _socks(self, reader, writer):
        async def counted():
            return await reader.readexactly(ord(await reader.readexactly(1)))

        await counted()
        writer.write(b"\5\2")  # a password is wanted
        await reader.readexactly(1)
        is_known = (await counted(), await counted()) == (USER.encode(), PASSWORD.encode())
        writer.write(b"\1\0" if is_known else b"\1\1")
        if not is_known or await reader.readexactly(4) != b"\5\1\0\3":  # to a name, which the proxy looks up
            raise EOFError
        host, port = (await counted()).decode(), int.from_bytes(await reader.readexactly(2))
        writer.write(b"\5\0\0\1" + bytes(6))
        return host, port, b""


async def _pipe(reader, writer):
    with suppress(OSError):
        while chunk := await reader.read(2**16):
            writer.write(chunk)
    writer.close()
