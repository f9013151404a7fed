"""A project's type errors, and those that a change brings. Safe to call from several threads.

Every function raises `CheckerError` if a checker is missing, crashes or cannot read its settings.
Each borrows a workspace, so none may be called from inside one.
"""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ...core.errors import UsageError
from ...core.results.typecheck import TypecheckResult, TypeIssue
from ..repo.project import Project
from ..repo.snapshot import Changes
from ..repo.workspace import PARALLEL
from .checker import JAVASCRIPT, PYTHON, Checker
from .compare import brought, error_hash
from .mypy import MYPY
from .pyright import PYRIGHT
from .runs import errors_in
from .step import Step
from .tsc import TSC

__all__ = ["CHECKERS", "NO_SUCH_MEMBER", "all_errors", "checker_for", "error_hash", "new_errors", "typecheck"]

# Where a project configures several for one language, or none, the first applies.
CHECKERS = {checker.name: checker for checker in (MYPY, PYRIGHT, TSC)}
NO_SUCH_MEMBER = ("attr-defined", "reportAttributeAccessIssue", "TS2339", "TS2551")


def checker_for(project: Project, changes: Changes | None = None) -> str | None:
    """The checker that was named, else the one that the project configures, else its language's.

    With `changes`, it is the checker for the files that they touch. None means that no checker applies.
    """
    return next((checker.name for checker in _checkers(project, changes)), None)


def all_errors(project: Project, changes: Changes | None = None) -> list[TypeIssue]:
    """Return every error in the project with `changes`, whose edits to settings have no effect."""
    return [
        error
        for checker in _for_whole(project)
        for error in errors_in(checker, project, _effective(checker, project, changes or {}), None)
    ]


def new_errors(project: Project, changes: Changes, base: Changes | None = None) -> list[TypeIssue]:
    """Return the errors that the project has with `changes` and not with `base`, wherever they show.

    The settings are those of the project's snapshot: edits to them have no effect.
    """
    step = Step(project.snapshot, base or {}, changes)
    return [error for checker in _checkers(project, step.files) for error in _new(checker, project, step)]


def typecheck(
    project: Project, changes: Changes | None = None, base: Changes | None = None
) -> TypecheckResult:
    """Return the errors that `changes` bring or, given None, all of them."""
    touched = [] if changes is None else _checkers(project, Step(project.snapshot, base or {}, changes).files)
    name = "+".join(checker.name for checker in touched or _for_whole(project))
    if not name:
        raise UsageError(f"{project.root} has no Python or TypeScript files to check")
    errors = all_errors(project) if changes is None else new_errors(project, changes, base)
    return TypecheckResult(checker=name, errors=errors, hash=error_hash(errors), only_new=changes is not None)


def _new(checker: Checker, project: Project, step: Step) -> list[TypeIssue]:
    step = Step(step.snapshot, *(_effective(checker, project, side) for side in (step.before, step.after)))
    if not step.files:
        return []
    # The same scope on both sides: in an import cycle, what a checker infers depends on where it starts.
    run = partial(errors_in, checker, project, scope=checker.scope(step))
    with ThreadPoolExecutor(1) as pool:
        # Most projects have old errors, so a spare core starts on the old side at once.
        before = pool.submit(run, step.before).result if PARALLEL > 1 else partial(run, step.before)
        after = run(step.after)
    if not checker.configured(project.snapshot):
        after = [error for error in after if error.code not in checker.demands]
    return brought(step, before(), after) if after else []


def _effective(checker: Checker, project: Project, changes: Changes) -> Changes:
    return {path: data for path, data in changes.items() if not checker.is_setting(project.snapshot, path)}


def _for_whole(project: Project) -> list[Checker]:
    """The checker that was named, or one for each language. Stray TypeScript without settings is left out."""
    ranked = _checkers(project, None)
    others = [one for one in ranked[1:] if one.suffixes == PYTHON or one.configured(project.snapshot)]
    return ranked[:1] + ([] if project.settings.checker else others)


def _checkers(project: Project, changes: Collection[str] | None) -> list[Checker]:
    """One checker for each language among the changed files or, without changes, in the project."""
    named = project.settings.checker
    if named is not None:
        if named not in CHECKERS:
            raise UsageError(f"there is no checker named {named!r}; choose from {', '.join(CHECKERS)}")
        if not _count(CHECKERS[named], project, [*project.snapshot.entries, *(changes or ())]):
            raise UsageError(f"{project.root} has no files that {named} checks")
    paths = project.snapshot.entries if changes is None else changes
    ranked = sorted(
        (checker for checker in CHECKERS.values() if _count(checker, project, paths)),
        key=lambda checker: (
            checker.name != named,
            not checker.configured(project.snapshot),
            -_count(checker, project, paths),
        ),
    )
    by_language: dict[tuple[str, ...], Checker] = {}
    for checker in ranked:
        by_language.setdefault(checker.suffixes, checker)
    return list(by_language.values())


def _count(checker: Checker, project: Project, paths: Collection[str]) -> int:
    suffixes = checker.suffixes
    if suffixes != PYTHON and checker.configured(project.snapshot):
        suffixes += (*JAVASCRIPT, ".json")
    return sum(path.endswith(suffixes) for path in paths)
