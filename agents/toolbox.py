"""What an exploring model can do. Edits stay in memory, and all that runs does so in the sandbox."""

from collections.abc import Callable
from typing import Any

from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, Field, ValidationError

from ..core.errors import UsageError
from ..tools.repo.edits import Edit, apply_edits
from ..tools.repo.files import is_secret
from ..tools.repo.paths import EditError, checked_path
from ..tools.repo.project import Project
from ..tools.repo.snapshot import Changes
from ..tools.repo.source import source_text
from ..tools.repo.workspace import workspace
from .briefing import shortened

_LINES = 300
_MATCHES = 60
_OUTPUT = 10_000


class Read(BaseModel):
    """Show lines of a file, with their numbers."""

    path: str
    start: int = Field(default=1, description="First line.")
    end: int = Field(default=0, description=f"Last line; at most {_LINES} lines are shown.")


class Search(BaseModel):
    """Find lines by an extended regular expression, as grep -E does."""

    pattern: str
    path: str = Field(default=".", description="The file or folder to search.")


class Replace(BaseModel):
    """Replace text that occurs exactly once in a file. An empty `old` makes a new file."""

    path: str
    old: str
    new: str


class Run(BaseModel):
    """Run a shell command in the project, with your edits and no network. What it writes is lost."""

    command: str


class Toolbox:
    def __init__(self, project: Project, say: Callable[[str], None], *, edits: bool) -> None:
        self.project = project
        self.changes: Changes = {}
        self._say = say
        self._tools = {tool.__name__.lower(): tool for tool in (Read, Search, Run, *[Replace] * edits)}
        self.schemas = [convert_to_openai_tool(tool) for tool in self._tools.values()]
        for name, schema in zip(self._tools, self.schemas, strict=True):
            schema["function"]["name"] = name

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        """Return the tool's output, or what was wrong with the call."""
        if name not in self._tools:
            return f"There is no tool {name}; there are {', '.join(self._tools)}."
        try:
            call = self._tools[name].model_validate(arguments)
            self._say(f"{name} {next(iter(call.model_dump().values()))[:80]!r}")
            return shortened(self._dispatch(call), _OUTPUT * (2 if isinstance(call, Read) else 1))
        except (EditError, UsageError, ValidationError) as error:
            return str(error)

    def _dispatch(self, call: Read | Search | Replace | Run) -> str:
        match call:
            case Read():
                return self._read(call)
            case Search():
                return self._search(call)
            case Replace():
                edit = Edit(call.path, call.old, call.new)
                self.changes = apply_edits(self.project.snapshot, self.changes, [edit])
                return "Done."
            case Run():
                return self._run(["/bin/sh", "-c", call.command])

    def _read(self, call: Read) -> str:
        path = checked_path(self.project.snapshot, call.path)
        if (data := self.project.snapshot.read(path, self.changes)) is None:
            return f"There is no file {path}."
        lines = source_text(path, data).removesuffix("\n").split("\n")
        start = max(call.start, 1)
        end = min(call.end if call.end >= start else len(lines), start + _LINES - 1, len(lines))
        shown = "\n".join(f"{number}\t{lines[number - 1]}" for number in range(start, end + 1))
        return f"{shown}\n[the file has {len(lines)} lines]"

    def _search(self, call: Search) -> str:
        output = self._run(["grep", "-rnIHE", "-e", call.pattern, "--", call.path]).split("\n")[:-1]
        lines = sorted(
            (line.removeprefix("./")[:240] for line in output if not is_secret(line.partition(":")[0])),
            key=lambda line: line.partition(":")[0],
        )
        more = [f"[and {len(lines) - _MATCHES} more]"] if len(lines) > _MATCHES else []
        return "\n".join(lines[:_MATCHES] + more) or "No match."

    def _run(self, argv: list[str]) -> str:
        with workspace(self.project, self.changes) as space:
            done = space.run(argv, min(self.project.settings.test_timeout, 180))
            output = space.portable(done.stdout + done.stderr)
        return f"{output}[{'stopped: out of time' if done.timed_out else f'exit status {done.exit_code}'}]"
