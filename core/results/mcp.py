"""What `mcp install` returns, and what the MCP server puts around the other commands' results."""

from typing import Generic, Literal, TypeVar

from pydantic import Field

from .base import Record

Result = TypeVar("Result", bound=Record)


class Installed(Record):
    """`entry` is the server in the client's own format. `changed` says whether the file was written.

    `replaced` is the other command that the entry had before.
    """

    client: str
    path: str
    entry: str
    changed: bool
    replaced: str | None = None


class State(Record):
    """Where a piece of work stands."""

    status: Literal["running", "finished", "interrupted", "cancelled"]
    id: str | None = Field(default=None, description="For status, result, read and cancel.")
    ok: bool | None = Field(default=None, description="Verified, or nothing at all was found wrong.")
    summary: str | None = None
    next: str | None = Field(default=None, description="What to call next.")


class Reply(State, Generic[Result]):
    """The same, with the result once there is one."""

    cut: dict[str, str] = Field(default={}, description="The fields of result that are not whole.")
    result: Result | None = None


class Page(Record):
    """A part of one field of a result. `next_offset` is absent on the last page."""

    text: str
    total: int
    next_offset: int | None = None
