"""The SDK's own client on a server that it starts, as an assistant would, for code that is not async."""

import os
import sys
from collections.abc import Generator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import CallToolResult, TextContent, Tool

from ...core.errors import VouchError

COMMAND = (sys.executable, "-P", "-m", "vouchgraph.apps.cli", "mcp")


@dataclass
class Connection:
    """`largest` is the size in bytes of the largest reply so far."""

    portal: BlockingPortal
    client: Client
    largest: int = 0

    def tools(self) -> list[Tool]:
        return self.portal.call(self.client.list_tools).tools

    def call(self, tool: str, **arguments: object) -> dict[str, Any]:
        """Return the structured reply, or raise the tool's error."""
        reply: CallToolResult = self.portal.call(self.client.call_tool, tool, arguments)
        self.largest = max(
            self.largest, len(reply.model_dump_json(by_alias=True, exclude_none=True).encode())
        )
        if reply.is_error:
            raise VouchError(" ".join(part.text for part in reply.content if isinstance(part, TextContent)))
        return reply.structured_content

    def finish(self, tool: str, **arguments: object) -> dict[str, Any]:
        """Call, and ask for the result until the work has ended."""
        reply = self.call(tool, **arguments)
        while reply["status"] == "running" or (
            reply["status"] == "finished" and "result" not in reply and "cut" not in reply
        ):
            reply = self.call("result", id=reply["id"])
        return reply


@contextmanager
def connect(command: Sequence[str] = COMMAND, mode: str = "auto", **variables: str) -> Generator[Connection]:
    server = StdioServerParameters(command=command[0], args=[*command[1:]], env=os.environ | variables)
    client = Client(stdio_client(server, sys.__stderr__ or sys.stderr), mode=mode)
    with start_blocking_portal() as portal, ExitStack() as stack:
        stack.enter_context(portal.wrap_async_context_manager(client))
        try:
            yield Connection(portal, client)
        finally:
            stack.close()  # An error that passed through the client would come out as a group.
