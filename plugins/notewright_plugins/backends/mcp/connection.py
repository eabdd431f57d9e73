"""One session with an MCP server. The SDK is asynchronous, so it lives on a thread of its own."""

from __future__ import annotations

import asyncio
import base64
import logging
import os
import ssl
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import NamedTuple, TextIO, TypeVar, cast

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client import Transport
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import (
    AudioContent,
    BlobResourceContents,
    CallToolResult,
    EmbeddedResource,
    ImageContent,
    Implementation,
    TextContent,
)

from notewright.errors import BackendError, ConfigError, NotewrightError
from notewright.model import JsonObject
from notewright_plugins.backends.mcp.address import Endpoint, Program

_CLOSING_SECONDS = 10.0  # the SDK asks a server to end, waits, and kills it, within this
_LAST_WORDS = 400
_T = TypeVar("_T")

# Or Python prints the SDK's tracebacks. What went wrong is in our own error.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class Answer(NamedTuple):
    """`data` is text as UTF-8, or a file's bytes; for an error, its message."""

    is_error: bool
    data: bytes


class Connection:
    """Any failure closes it, so that a server which has been given up on can write no more."""

    def __init__(self, address: Program | Endpoint, seconds: float) -> None:
        self._address, self._seconds = address, seconds
        self._stderr = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115 - see close
        self._refusal = ""
        self._opened: Future[tuple[Client, set[str]]] = Future()
        self._ended: Future[None] = Future()
        self._loop = asyncio.new_event_loop()
        self._session = self._loop.create_task(self._hold_open())
        self._thread = threading.Thread(target=self._run, name="notewright-mcp", daemon=True)
        self._process = os.getpid()
        self._thread.start()
        self._client, self.tools = self._result(self._opened)

    @property
    def is_open(self) -> bool:
        """False in a forked child too, which has the pipes but not the thread."""
        return not (self._ended.done() or self._stderr.closed) and self._process == os.getpid()

    def call(self, calls: Sequence[tuple[str, JsonObject]]) -> list[Answer]:
        """Make the calls side by side, all within one time-out."""

        async def call_all() -> list[Answer]:
            results = await asyncio.gather(*(self._client.call_tool(*call) for call in calls))
            return [self._answer(result) for result in results]

        return self._result(asyncio.run_coroutine_threadsafe(call_all(), self._loop))

    def close(self) -> None:
        """End the session, and the server if we started it."""
        if self._process != os.getpid() or self._stderr.closed:
            return
        with suppress(RuntimeError):  # the loop has ended already
            self._loop.call_soon_threadsafe(self._session.cancel)
        if threading.current_thread() is not self._thread:  # a finalizer can run on any thread
            self._thread.join(_CLOSING_SECONDS)
        self._stderr.close()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop):
            try:
                self._loop.run_until_complete(self._session)
            except BaseException as error:
                self._ended.set_exception(error)

    async def _hold_open(self) -> None:
        async with AsyncExitStack() as exits:
            client = Client(
                await self._transport(exits),
                client_info=Implementation(name="notewright", version="1"),
                validate_tool_results=False,
            )
            await exits.enter_async_context(client)
            page = await client.list_tools()
            tools = {tool.name for tool in page.tools}
            while page.next_cursor:
                page = await client.list_tools(cursor=page.next_cursor)
                tools |= {tool.name for tool in page.tools}
            self._opened.set_result((client, tools))
            await asyncio.Event().wait()

    async def _transport(self, exits: AsyncExitStack) -> Transport:
        address = self._address
        if isinstance(address, Program):
            program, *words = address.command
            # Not the working folder: `npx` would prefer a package that a project has brought.
            folder = Path.home() if Path.home().is_dir() else tempfile.gettempdir()
            server = StdioServerParameters(
                command=program, args=words, env=dict(address.variables), cwd=folder
            )
            # On Windows a temporary file is a wrapper, which passes all calls on to the file.
            return stdio_client(server, cast(TextIO, self._stderr))
        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {address.key}"} if address.key else {},
            verify=_trusting(address.certificate) if address.certificate else True,
            trust_env=not address.is_local,  # a proxy cannot reach this machine
            timeout=None,
            event_hooks={"response": [self._note_refusal]},
        )
        await exits.enter_async_context(http)
        return streamable_http_client(address.url, http_client=http, max_sse_event_size=2**27)

    async def _note_refusal(self, response: httpx2.Response) -> None:
        if response.status_code in (401, 403):
            self._refusal = f"it refused the key (HTTP {response.status_code})"

    def _result(self, awaited: Future[_T]) -> _T:
        try:
            either = cast(list[Future[object]], [awaited, self._ended])
            if not wait(either, self._seconds, FIRST_COMPLETED).done:
                raise TimeoutError(f"no answer within {self._seconds:g} seconds")
            if not awaited.done():
                self._ended.result()
            return awaited.result()
        except BaseException as error:
            failure = self._failure(error)
            self.close()
            if isinstance(error, KeyboardInterrupt | SystemExit):
                raise
            raise failure from None

    def _failure(self, error: BaseException) -> NotewrightError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, NotewrightError):
            return error
        reason = self._refusal or str(error).partition("\n")[0] or type(error).__name__
        with suppress(ValueError):  # closed by another thread
            self._stderr.seek(0)
            lines = self._masked(self._stderr.read()).splitlines()
            unindented = (line for line in lines if line[:1].strip())  # a stack is indented
            said = " ".join(unindented)[-_LAST_WORDS:]
            if said:
                reason += f"; its last words: {said!r}"
        hint = "Check [backends.mcp] in the machine's settings, or use --backend file."
        if "certificate" in reason.lower():
            hint = "To trust a self-signed certificate, give its file as `certificate`."
        message = f"the MCP server {self._address.name} failed: {reason}"
        return BackendError(self._masked(message), hint=hint)

    def _answer(self, result: CallToolResult) -> Answer:
        data = b"".join(map(_bytes_of, result.content))
        if result.is_error:
            return Answer(True, self._masked(data.decode(errors="replace")).encode())
        return Answer(False, data)

    def _masked(self, text: str) -> str:
        for secret in self._address.secrets:
            text = text.replace(secret, "***")
        return text


def _bytes_of(block: object) -> bytes:
    if isinstance(block, EmbeddedResource):
        if isinstance(block.resource, BlobResourceContents):
            return base64.b64decode(block.resource.blob)
        return block.resource.text.encode(errors="replace")
    if isinstance(block, ImageContent | AudioContent):
        return base64.b64decode(block.data)
    return block.text.encode(errors="replace") if isinstance(block, TextContent) else b""


def _trusting(certificate: Path) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=certificate)
    except OSError as error:
        raise ConfigError(f"cannot use the certificate {certificate}: {error}") from None
