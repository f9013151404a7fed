"""`vote` on patches that came from anywhere."""

from collections.abc import Mapping
from pathlib import Path

from ....core.errors import UsageError
from ....core.results.vote import VoteResult
from ....core.settings import Settings
from ...repo.patches import read_patch
from ...repo.paths import EditError
from ...repo.project import open_project
from .judge import Entrant, Progress, changes_of, check_types, judge
from .kit import assemble
from .probes import written_probes
from .reproducer import read_python, read_reproducer
from .trial import Trial, with_probes


def vote_patches(
    root: Path,
    patches: Mapping[str, bytes],
    settings: Settings,
    *,
    repro: Path | None = None,
    probes: Path | None = None,
    say: Progress = lambda _: None,
) -> VoteResult:
    """Pick among diffs by how they behave. A diff that does not apply is dropped, with git's reason."""
    given = read_reproducer(repro, root) if repro else None
    written = written_probes(read_python(probes)) if probes else None
    if written and not written.probes:
        raise UsageError(f"{probes} has no top-level probe_* function")
    project = open_project(root, settings.model_copy(update={"law": None}))
    candidates: dict[str, Entrant] = {}
    trials: dict[str, Trial] = {}
    for name, patch in patches.items():
        try:
            candidates[name] = read_patch(project.snapshot, patch, project.prefix)
        except EditError as error:
            candidates[name] = str(error)
    files = [path for entrant in candidates.values() for path in changes_of(entrant)]
    kit = assemble(project, "", given, [] if written else files)
    if written:
        kit = with_probes(project, kit, [written])
    while True:
        trials, ballot = judge(project, kit, candidates, trials, say)
        if not ballot.winner or not trials[ballot.winner].awaits_types:
            return ballot
        say(f"checking the types of {ballot.winner}")
        trials = check_types(project, candidates, trials, ballot.winner)
