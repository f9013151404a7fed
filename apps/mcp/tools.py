"""The tools. A docstring here is what the assistant reads."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

import anyio
from anyio import to_thread
from pydantic import Field

from ...core.errors import UsageError
from ...core.results.base import Record
from ...core.results.cite import CiteResult
from ...core.results.locate import LocateResult
from ...core.results.mcp import Page, Reply, State
from ...core.results.session import Applied, SessionResult
from ...core.results.typecheck import TypecheckResult
from ...core.results.vote import VoteResult
from ...graphs import background
from .. import api
from ..api import requests
from . import arguments as given
from . import jobs, replies, work

if TYPE_CHECKING:
    from ...agents.state import Request

AnyResult = SessionResult | VoteResult | TypecheckResult | CiteResult | LocateResult | Applied

_POLL_SECONDS = 0.02
_FIRST_LOOK_SECONDS = 10


@dataclass(frozen=True)
class Tools:
    """A call waits `patience` seconds for its work, and then replies with the id to ask for."""

    patience: float

    async def locate(
        self,
        issue: given.Issue,
        repo: given.Repo,
        k: Annotated[int, Field(ge=0, description="How many files; 0 follows the evidence.")] = 0,
        rev: Annotated[str, Field(description="Search this commit, not the files on disk.")] = "",
    ) -> Reply[LocateResult]:
        """Find the files and symbols that an issue or a task is about, best first, with reasons.

        It uses the code and the git history. Call it before searching by hand.
        """
        search = partial(api.locate, issue, given.folder(repo), k=k or None, rev=rev or None)
        # It runs here, where the index stays in memory. A first index that takes too long goes on in a
        # worker, from what is cached by then.
        with anyio.move_on_after(self.patience):
            return await to_thread.run_sync(lambda: jobs.reply_with(search()), abandon_on_cancel=True)
        return await to_thread.run_sync(lambda: jobs.look(jobs.start(search)))

    async def typecheck(
        self,
        repo: given.Repo,
        since: Annotated[
            str,
            Field(description="HEAD: uncommitted work. main: a branch too. all: every error."),
        ] = "HEAD",
        patch: Annotated[str, Field(description="A diff that is not applied yet, to check instead.")] = "",
        checker: Literal["default", "mypy", "pyright", "tsc"] = "default",
    ) -> Reply[TypecheckResult]:
        """Report the type errors that your change brings, and none of the project's old ones.

        By default the change is the uncommitted work. For Python and TypeScript.
        """
        if patch and since not in ("HEAD", "all"):
            raise UsageError("give patch or since, not both")
        return await self._check(
            partial(
                api.typecheck,
                given.text(patch),
                given.folder(repo),
                since=None if patch or since == "all" else since,
                checker=None if checker == "default" else checker,
            )
        )

    async def vote(
        self,
        repo: given.Repo,
        patches: Annotated[
            list[str],
            Field(description="Unified diffs, not applied yet. Named patch_1, patch_2, ..."),
        ] = [],  # noqa: B006
        since: Annotated[
            str,
            Field(description="Judge the work since this revision; patches apply there. HEAD if no patches."),
        ] = "",
        repro: given.Repro = "",
        repro_file: given.ReproFile = "",
        probes: Annotated[
            str, Field(description="Python source. What each top-level probe_*() returns is compared.")
        ] = "",
        test: given.Test = "",
    ) -> Reply[VoteResult]:
        """Have your uncommitted change to a Python project checked, or choose among several patches.

        Runs each, and the code without it, in a sandbox: the reproducer, the project's tests and the type
        checker. `verified` needs a reproducer, so give one that asserts what the issue asks for. `review`
        means that evidence is short, and `reason` says which. The project's files are not touched.
        """
        root = given.folder(repo)
        return await self._check(
            partial(
                api.vote,
                given.numbered("patch", patches),
                repo=root,
                since=since or (None if patches else "HEAD"),
                repro=given.reproducer(root, repro, repro_file),
                probes=given.text(probes),
                test=test or None,
            ),
            reports=True,
        )

    async def vote_functions(
        self,
        candidates: Annotated[
            list[str],
            Field(min_length=1, description="Each version's source. Named candidate_1, candidate_2, ..."),
        ],
        function: given.Function,
        task: Annotated[str, Field(description="The task. Examples such as `f(2) == 4` are checks.")] = "",
        inputs: Annotated[
            list[str], Field(description="Only these calls, each as literal arguments: `[3, 1], 2`.")
        ] = [],  # noqa: B006
    ) -> Reply[VoteResult]:
        """Run several versions of one Python function on many inputs, in a sandbox.

        Groups them by behaviour, says which to trust, and gives the smallest inputs on which they differ.
        """
        return await self._check(
            partial(
                api.vote,
                given.numbered("candidate", candidates),
                function=function,
                task=given.text(task),
                inputs=given.text("\n".join(inputs)),
            )
        )

    async def cite(
        self,
        law: given.Law,
        text: Annotated[str, Field(description="The text to check.")] = "",
        file: Annotated[str, Field(description="In place of text: a document's absolute path.")] = "",
        date: given.Date = "",
        query: Annotated[str, Field(description="The question that the text answers.")] = "",
    ) -> Reply[CiteResult]:
        """Check that the laws a text cites exist, were in force, and bear on the question.

        `unverifiable` means that the store does not cover it, not that it is invented.
        """
        if bool(text) == bool(file):
            raise UsageError("give either text or file")
        document = given.text(text) or given.absolute(file, "file")
        return await self._check(partial(api.cite, document, law, date=date or None, query=query or None))

    async def fix(
        self,
        issue: given.Issue,
        repo: given.Repo,
        repro: given.Repro = "",
        repro_file: given.ReproFile = "",
        test: given.Test = "",
        candidates: given.Candidates = 0,
    ) -> State:
        """Start a session: the user's chosen model writes patches for an issue, and they are judged.

        It takes minutes and may cost money. Returns an id for `result`. Only `apply` writes the patch.
        """
        root = given.folder(repo)
        settings: dict[str, object] = {"test": test or None, "candidates": candidates or None}
        return await self._start(
            partial(requests.fix, issue, root, given.reproducer(root, repro, repro_file), settings)
        )

    async def solve(
        self,
        task: Annotated[str, Field(description="As text or a Python stub, with examples.")],
        function: given.Function,
        candidates: given.Candidates = 0,
    ) -> State:
        """Start a session: the user's chosen model writes a function. Returns an id for `result`."""
        return await self._start(
            partial(requests.solve, api.Text(task), function, {"candidates": candidates or None})
        )

    async def ask(self, question: str, law: given.Law, date: given.Date = "") -> State:
        """Start a session: the user's chosen model answers a legal question, with checked citations.

        Returns an id for `result`.
        """
        return await self._start(partial(requests.ask, question, law, date or None, {}))

    async def status(self, id: given.Id) -> State:
        """Say at once whether work is still running, and its last step."""
        return replies.brief(await to_thread.run_sync(jobs.look, id))

    async def result(self, id: given.Id) -> Reply[AnyResult]:
        """Wait for work to end, for well under a minute, and return its result. While it runs, call again."""
        return await self._wait(id, self._deadline())

    async def read(
        self,
        id: given.Id,
        field: Annotated[str, Field(description="Such as patch, errors or citations.")],
        offset: Annotated[int, Field(ge=0, description="The previous page's next_offset.")] = 0,
    ) -> Page:
        """Read a field of a result whole, page by page, where a reply lists it under `cut`."""
        return await to_thread.run_sync(lambda: replies.page(jobs.result_of(id), field, offset))

    async def cancel(self, id: given.Id) -> State:
        """Stop running work, with all its processes and model calls. A session can be resumed later."""
        await to_thread.run_sync(jobs.stop, id)
        return await self.status(id)

    async def resume(
        self,
        id: given.Id,
        guidance: Annotated[str, Field(description="For a session that was not verified: what to try.")] = "",
    ) -> State:
        """Go on with a session that was cancelled or interrupted, or have one try again with guidance."""
        go_on = partial(api.review, id, "guide", guidance) if guidance else partial(api.resume, id)
        with anyio.move_on_after(self.patience):
            await to_thread.run_sync(partial(go_on, background=True), abandon_on_cancel=True)
            return await self.status(id)
        return State(status="running", id=id, summary="starting")

    async def apply(self, id: given.Id) -> Reply[Applied]:
        """Write a session's patch to the project, if it is verified or the user has accepted it."""
        return await self._write(partial(work.apply, id))

    async def undo(self, id: given.Id) -> Reply[Applied]:
        """Take an applied patch back, unless its files have changed since."""
        return await self._write(partial(api.undo, id))

    async def _check(self, function: Callable[..., Record], *, reports: bool = False) -> Reply[Any]:
        deadline = self._deadline()
        job = await to_thread.run_sync(partial(jobs.start, function, reports=reports))
        return await self._wait_for_new(job, deadline, jobs.running)

    async def _write(self, function: Callable[[], Applied]) -> Reply[Any]:
        deadline = self._deadline()
        return await self._wait(
            await to_thread.run_sync(partial(jobs.start, function, writes=True)), deadline
        )

    async def _start(self, make_request: Callable[[], "Request"]) -> State:
        """Wait for the session's first step, so that bad arguments are this call's error."""
        deadline = min(self._deadline(), anyio.current_time() + _FIRST_LOOK_SECONDS)
        session = await to_thread.run_sync(background.start, make_request)
        return replies.brief(await self._wait_for_new(session.id, deadline, jobs.starting))

    def _deadline(self) -> float:
        return anyio.current_time() + self.patience

    async def _wait_for_new(self, job: str, deadline: float, busy: Callable[[str], bool]) -> Reply[Any]:
        try:
            return await self._wait(job, deadline, busy)
        except anyio.get_cancelled_exc_class():
            # The client gave the call up, and so will never learn the id.
            with anyio.CancelScope(shield=True):
                await to_thread.run_sync(jobs.stop, job)
            raise

    async def _wait(
        self, job: str, deadline: float, busy: Callable[[str], bool] = jobs.running
    ) -> Reply[Any]:
        with anyio.CancelScope(deadline=deadline):
            started = anyio.current_time()
            while await to_thread.run_sync(busy, job, abandon_on_cancel=True):
                await anyio.sleep(max(_POLL_SECONDS, (anyio.current_time() - started) / 50))
        return await to_thread.run_sync(jobs.look, job)
