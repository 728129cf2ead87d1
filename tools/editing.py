"""Types into `cxxmend lsp` as an editor would, and times the diagnostics. It needs /proc."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any


class Session:
    """A server with at most one open file."""

    def __init__(self, tool: Path, tree: Path, threads: int) -> None:
        environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
        self._server = subprocess.Popen(
            [tool, "lsp"], cwd=tree, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._tree, self._uri, self._version = tree, "", 0
        self._send(id=1, method="initialize", params={"rootUri": tree.as_uri(), "capabilities": {}})

    def open(self, path: Path) -> None:
        if self._uri:
            self._send(method="textDocument/didClose", params={"textDocument": {"uri": self._uri}})
        self._uri = (self._tree / path).as_uri()
        text = (self._tree / path).read_text(errors="replace")
        self._await_diagnostics("textDocument/didOpen", {"languageId": "cpp", "text": text})

    def replace_lines(self, first: int, count: int, text: str) -> float:
        """The seconds until the diagnostics of the new text have come. Lines count from 0."""
        lines = {"start": {"line": first, "character": 0}, "end": {"line": first + count, "character": 0}}
        return self._await_diagnostics(
            "textDocument/didChange", {}, contentChanges=[{"range": lines, "text": text}]
        )

    def resident_bytes(self) -> int:
        pages = Path(f"/proc/{self._server.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")

    def end(self) -> None:
        self._server.communicate()

    def _await_diagnostics(self, method: str, document: dict[str, str], **more: object) -> float:
        self._version += 1
        versioned = {"uri": self._uri, "version": self._version}
        start = time.perf_counter()
        self._send(method=method, params={"textDocument": versioned | document, **more})
        while self._receive().get("params", {}).get("version") != self._version:
            pass
        return time.perf_counter() - start

    def _send(self, **message: object) -> None:
        assert self._server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._server.stdin.flush()

    def _receive(self) -> dict[str, Any]:
        assert self._server.stdout
        length = int(self._server.stdout.readline().removeprefix(b"Content-Length:"))
        self._server.stdout.readline()
        message: dict[str, Any] = json.loads(self._server.stdout.read(length))
        return message
