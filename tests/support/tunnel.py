"""A proxy on loopback, HTTP or SOCKS5, that leads to one port on loopback whatever host is asked for."""

import asyncio
from contextlib import asynccontextmanager, suppress


async def _greet(reader, writer):
    """Returns what has been read that is meant for the server."""
    first = await reader.readexactly(1)
    if first == b"\5":
        await reader.readexactly((await reader.readexactly(1))[0])
        writer.write(b"\5\0")
        is_name = (await reader.readexactly(4))[3] == 3
        await reader.readexactly(((await reader.readexactly(1))[0] if is_name else 4) + 2)
        writer.write(b"\5\0\0\1" + bytes(6))
        return b""
    head = first + await reader.readuntil(b"\r\n\r\n")
    if not head.startswith(b"CONNECT "):
        return head
    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
    return b""


@asynccontextmanager
async def tunnel_to(port):
    """Yields its host and port, and all that clients have sent through it."""
    carried, writers = bytearray(), []

    async def pipe(reader, writer, record, data=b""):
        with suppress(ConnectionError):
            while data := data or await reader.read(65536):
                record.extend(data)
                writer.write(data)
                data = b""
        writer.close()

    async def serve(reader, writer):
        head = await _greet(reader, writer)
        from_server, to_server = await asyncio.open_connection("127.0.0.1", port)
        writers.extend([writer, to_server])
        await asyncio.gather(pipe(reader, to_server, carried, head), pipe(from_server, writer, bytearray()))

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        try:
            yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", carried
        finally:
            for writer in writers:
                writer.close()
