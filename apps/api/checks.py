"""The checks, which call no model."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core.errors import UsageError
from ...core.inputs import parse_day
from .given import (
    File,
    Folder,
    Issue,
    OnProgress,
    Text,
    lines,
    maybe_on_disk,
    on_disk,
    read_bytes,
    read_issue,
    read_text,
)

if TYPE_CHECKING:
    from ...core.results.cite import CiteResult
    from ...core.results.locate import LocateResult
    from ...core.results.typecheck import TypecheckResult
    from ...core.results.vote import VoteResult
    from ...core.settings import Settings
    from ...tools.repo.project import Project
    from ...tools.repo.snapshot import Changes, Snapshot

WORKING_TREE = "(working tree)"


def locate(
    issue: Issue,
    repo: Folder = ".",
    *,
    rev: str | None = None,
    k: int | None = None,
    method: str = "default",
    alpha: float = 0.5,
) -> LocateResult:
    """Find the files and symbols that an issue is about."""
    from ...tools.retrieval import locate as engine

    return engine.locate(read_issue(issue), Path(repo), rev=rev, k=k, method=method, alpha=alpha)


def typecheck(
    patch: File | None = None,
    repo: Folder = ".",
    *,
    since: str | None = None,
    staged: bool = False,
    **settings: object,
) -> TypecheckResult:
    """Report a project's type errors, or only those that a patch or the work `since` a revision brings."""
    from ...core.settings import load_settings
    from ...tools.repo.project import open_project
    from ...tools.typecheck import check, revisions
    from ...tools.typecheck.caveats import SETTINGS, caveats
    from ...tools.typecheck.step import Step

    if patch and (staged or since is not None):
        raise UsageError("give a patch, or --since and --staged, not both")
    project = open_project(Path(repo), load_settings(Path(repo), **settings))
    base: Changes = {}
    old_settings: Changes = {}
    changes: Changes = {}
    if staged or since is not None:
        revision = "HEAD" if since is None else since
        base = revisions.at_fork(project, revision)
        if staged:
            changes = revisions.staged(project)
        else:
            old_settings = revisions.at_fork(project, revision, SETTINGS)
    elif patch:
        changes = _changes(project, patch)
    else:
        return check.typecheck(project)
    notes = caveats(
        Step(project.snapshot, {**old_settings, **base}, changes), own_settings=bool(old_settings)
    )
    return check.typecheck(project, changes, base).model_copy(update={"notes": notes})


def _changes(project: Project, patch: File) -> Changes:
    from ...tools.repo.patches import read_patch
    from ...tools.repo.paths import EditError

    data = read_bytes(patch, "patch")
    try:
        # `git diff | vouchgraph typecheck -` has nothing to say when nothing changed.
        return read_patch(project.snapshot, data, project.prefix) if data.strip() else {}
    except EditError as error:
        name = "" if isinstance(patch, Text) else f"{fspath(patch)}: "
        hint = "; for changes that are already made, use --since HEAD" * ("does not apply" in str(error))
        raise UsageError(f"{name}{error}{hint}") from error


def cite(
    file: File,
    law: str,
    *,
    date: datetime.date | str | None = None,
    query: str | None = None,
    method: str = "default",
    similarity: str = "words",
    report: str | PathLike[str] | None = None,
) -> CiteResult:
    """Check that the laws a text cites exist, were in force, and bear on `query`."""
    from ...tools.law.check import check_text
    from ...tools.law.documents import read_document

    day, page = parse_day(date, "--date"), Path(report) if report else None
    with on_disk(file, "text") as path:
        text = read_document(path)
        if page and page.exists() and path.exists() and page.samefile(path):
            raise UsageError("--report would overwrite the file that is being checked")
    query = query and query.encode(errors="replace").decode()
    result = check_text(text, law, date=day, query=query, method=method, similarity=similarity)
    if page:
        from ...tools.law.report import render_report

        try:
            page.write_text(render_report(path.name, text, result), encoding="utf-8", errors="replace")
        except OSError as error:
            raise UsageError(f"cannot write {page}: {error.strerror}") from error
    return result


def vote(
    candidates: Sequence[str | PathLike[str]] | Mapping[str, File] = (),
    *,
    function: str | None = None,
    task: File | None = None,
    inputs: File | None = None,
    claims: Sequence[File] = (),
    rule: str | None = None,
    input_strategy: str | None = None,
    timeout: float | None = None,
    repo: Folder = ".",
    since: str | None = None,
    repro: File | None = None,
    probes: File | None = None,
    on_progress: OnProgress | None = None,
    **settings: object,
) -> VoteResult:
    """Run candidates, group them by behaviour, and say which to trust. They are diffs, without `function`.

    With `since`, the work done since that revision is the candidate `WORKING_TREE`, and diffs apply there.
    """
    from ...core.settings import load_settings

    named = candidates if isinstance(candidates, Mapping) else _by_path(candidates, function)
    if not named and since is None:
        raise UsageError("give the candidates, or --since HEAD for the change that is not yet committed")
    if function is None:
        misplaced = {"task": task, "inputs": inputs, "rule": rule, "timeout": timeout}
        misplaced |= {"input_strategy": input_strategy}
    else:
        misplaced = {"since": since, "repro": repro, "probes": probes}
        misplaced |= {name: settings.get(name) for name in ("test", "setup", "test_timeout")}
    if flag := next((name.replace("_", "-") for name, value in misplaced.items() if value is not None), None):
        raise UsageError(f"--{flag} does not apply to a vote on {'functions' if function else 'patches'}")
    with ExitStack() as files:
        claimed = [files.enter_context(on_disk(one, f"claims_{n}.py")) for n, one in enumerate(claims, 1)]
        if function is None:
            return _vote_on_patches(
                Path(repo),
                {name: read_bytes(file, "patch") for name, file in named.items()},
                since,
                settings,
                repro=files.enter_context(maybe_on_disk(repro, "repro.py")),
                probes=files.enter_context(maybe_on_disk(probes, "probes.py")),
                claims=claimed,
                say=lines("judge", on_progress),
            )
        from ...tools.voting.files import vote_files

        if len(claimed) > 1:
            raise UsageError("a vote on functions takes one file of --claims")
        return vote_files(
            {name: read_text(file, "candidate") for name, file in named.items()},
            function,
            load_settings(None, **settings),
            task=files.enter_context(maybe_on_disk(task, "task")),
            inputs=files.enter_context(maybe_on_disk(inputs, "inputs")),
            claims=claimed[0] if claimed else None,
            rule=rule or "default",
            strategy=input_strategy or "default",
            seconds=timeout,
        )


def _by_path(candidates: Sequence[str | PathLike[str]], function: str | None) -> dict[str, File]:
    if isinstance(candidates, str) or any(isinstance(one, Text) for one in candidates):
        raise UsageError("give the candidates as a list of paths, or as a mapping from names to Text")
    names: dict[Path, str] = {}
    for name in [fspath(one) for one in candidates]:
        if (path := Path(name).resolve()) in names:
            raise UsageError(f"{name} is given twice, and a candidate cannot agree with itself")
        names[path] = name
    suffixes = {Path(name).suffix for name in names.values()}
    if suffixes & {".diff", ".patch"} and (function is not None or ".py" in suffixes):
        raise UsageError("give either Python files with --function NAME, or diffs without it")
    if function is None and ".py" in suffixes:
        raise UsageError("name the function to call with --function NAME")
    return {name: name for name in names.values()}


def _vote_on_patches(
    root: Path, diffs: dict[str, bytes], since: str | None, flags: dict[str, object], **evidence: Any
) -> VoteResult:
    from ...core.results.base import Check
    from ...core.settings import load_settings
    from ...tools.repo.git import work_tree_prefix
    from ...tools.repo.patches import make_patch
    from ...tools.repo.since import split_since
    from ...tools.repo.snapshot import take_snapshot
    from ...tools.voting.patches.vote import vote_patches
    from ...tools.voting.verdict import decide

    if since is None:
        return vote_patches(root, diffs, load_settings(root, **flags), **evidence)
    base, changes, unjudged = split_since(root, take_snapshot(root), since)
    beyond = f"changed links, modes and submodules cannot be judged: {', '.join(unjudged[:5])}"
    if changes:
        diffs = {WORKING_TREE: make_patch(base, changes, work_tree_prefix(root) or "").encode()} | diffs
    if not diffs:
        raise UsageError(beyond if unjudged else f"nothing has changed since {since}")
    result = vote_patches(root, diffs, _settings_at(base, flags), snapshot=base, **evidence)
    if not unjudged or result.verdict == "failed":
        return result
    # What they break fails with and without a candidate, and would pass for an old failure.
    checks = [*result.evidence, Check(name="change", status="short", detail=beyond)]
    verdict, reason = decide(checks)
    return result.model_copy(update={"verdict": verdict, "reason": reason, "evidence": checks})


def _settings_at(snapshot: Snapshot, flags: dict[str, object]) -> Settings:
    """A candidate has no say in how it is tested, so `[tool.vouchgraph]` is read from before it."""
    from ...core.settings import load_settings

    content = (snapshot.read("pyproject.toml") or b"").decode(errors="replace")
    with on_disk(Text(content), "pyproject.toml") as path:
        return load_settings(path.parent, **flags)
