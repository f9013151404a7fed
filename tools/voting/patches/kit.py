"""Putting together what patches are judged by, without a model."""

from collections.abc import Sequence

from ...repo.project import Project
from .quoted import find_quoted, grown_probes, quoted_reproducer
from .reproducer import Reproducer, vet
from .trial import Kit, with_probes

_FUNCTIONS_GROWN = 3
_COMMAND = "import subprocess\n\nsubprocess.run({!r}, shell=True, check=True)\n"


def assemble(project: Project, issue: str, given: Reproducer | None, files: Sequence[str]) -> Kit:
    """Take the user's reproducer, else the calls that the issue quotes, and grow probes from either.

    `files` are those in which a quoted function is sought, the likeliest first.
    """
    kit = Kit()
    quoted = find_quoted(project, issue, files)
    if reproducer := given or quoted_reproducer(quoted):
        failure, flaw = vet(project, reproducer, issue)
        kit = (
            Kit(lacking=f"the reproducer proves nothing: {flaw}")
            if flaw
            else Kit(reproducer=reproducer, failure=failure)
        )
    elif project.settings.test and files and not files[0].endswith(".py"):
        # No probe can call code that is not Python, so there a failing test command is what shows the bug.
        command = Reproducer(origin="user", source=_COMMAND.format(project.settings.test))
        failure, flaw = vet(project, command, issue)
        kit = kit if flaw else Kit(reproducer=command, failure=failure)
    quoted = quoted or find_quoted(project, given.source if given else "", files)
    return with_probes(project, kit, [grown_probes(project, one) for one in quoted[:_FUNCTIONS_GROWN]])
