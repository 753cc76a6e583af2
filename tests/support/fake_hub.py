"""A model hub: a repository's listing, and its files behind a redirect to a store that serves ranges."""

import asyncio
from hashlib import sha256

from aiohttp import web

REPOSITORY = "someone/ears"
WEIGHTS = "model.bin"


class FakeHub:
    def __init__(self, files):
        self.files = files
        self.app = web.Application()
        self.app.router.add_get("/api/models/{owner}/{name}", self._listing)
        self.app.router.add_get(f"/{REPOSITORY}/resolve/{{commit}}/{{file:.+}}", self._resolve)
        self.app.router.add_get("/store/{file:.+}", self._content)
        self.is_down, self.serves_ranges, self.corrupts = False, True, False
        self.cuts = []  # for each request for the weights in turn: how many bytes come before it breaks
        self.stall_after, self.go_on = None, asyncio.Event()
        self.starts = []  # where each answer with the weights began

    @property
    def commit(self):
        return sha256(self.files[WEIGHTS]).hexdigest()[:40]

    async def _listing(self, request):
        if self.is_down:
            raise web.HTTPServiceUnavailable
        if "{owner}/{name}".format(**request.match_info) != REPOSITORY:
            raise web.HTTPUnauthorized(headers={"X-Error-Code": "RepoNotFound"})
        siblings = {name: {"rfilename": name} for name in self.files}
        if request.query.get("blobs", "").lower() == "true":
            for name, content in self.files.items():
                siblings[name]["size"] = len(content)
            digest = sha256(self.files[WEIGHTS]).hexdigest()
            siblings[WEIGHTS]["lfs"] = {"size": len(self.files[WEIGHTS]), "sha256": digest, "pointerSize": 134}
        return web.json_response({"id": REPOSITORY, "sha": self.commit, "siblings": list(siblings.values())})

    async def _resolve(self, request):
        if request.match_info["commit"] != self.commit:
            raise web.HTTPNotFound
        raise web.HTTPFound(f"/store/{request.match_info['file']}")

    async def _content(self, request):
        name = request.match_info["file"]
        content, start = self.files[name], (request.http_range.start or 0) * self.serves_ranges
        if start >= len(content):
            raise web.HTTPRequestRangeNotSatisfiable
        headers = {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"} if start else {}
        response = web.StreamResponse(status=206 if start else 200, headers=headers)
        response.content_length = len(body := content[start:])
        await response.prepare(request)
        if name == WEIGHTS:
            self.starts.append(start)
            body = bytes(len(body)) if self.corrupts else body
            if self.cuts:
                await response.write(body[: self.cuts.pop(0)])
                request.transport.close()
                return response
            if self.stall_after:
                await response.write(body[: self.stall_after])
                body = body[self.stall_after :]
                await self.go_on.wait()
        await response.write(body)
        return response
