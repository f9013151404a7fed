"""`vote` on patches that came from anywhere."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ....core.errors import UsageError
from ....core.inputs import read_bytes
from ....core.results.vote import VoteResult
from ....core.settings import Settings
from ...repo.patches import read_patch
from ...repo.paths import EditError
from ...repo.project import Project, open_project
from ...repo.snapshot import Snapshot
from ...repo.testing import runner_folder
from .claims import as_tests
from .conduct import code_only
from .judge import Entrant, Progress, changes_of, check_types, judge, worth_more_checks
from .kit import assemble
from .probes import written_probes
from .reach import files_to_sample
from .reproducer import read_python, read_reproducer
from .suite import is_sampled, startable
from .trial import Kit, Trial, with_probes
from .unvouched import Offer, gather


def vote_patches(
    root: Path,
    patches: Mapping[str, bytes],
    settings: Settings,
    *,
    repro: Path | None = None,
    probes: Path | None = None,
    claims: Sequence[Path] = (),
    snapshot: Snapshot | None = None,
    say: Progress = lambda _: None,
) -> VoteResult:
    """Pick among diffs by how they behave. A diff that does not apply is dropped, with git's reason.

    `claims` are test files, or diffs that add tests, which may be wrong. The diffs apply to `snapshot`, or
    else to the files under `root` as they are.
    """
    project = open_project(root, settings.model_copy(update={"law": None}), snapshot)
    candidates = {name: read_entrant(project, patch) for name, patch in patches.items()}
    kit = kit_for(project, candidates, repro=repro, probes=probes, claims=claims)
    return hear(project, kit, candidates, {}, say)[1]


def hear(
    project: Project, kit: Kit, candidates: Mapping[str, Entrant], trials: Mapping[str, Trial], say: Progress
) -> tuple[dict[str, Trial], VoteResult]:
    """Judge and check the leader's types until one holds. It goes on from the `trials` that there are."""
    while True:
        trials, result = judge(project, kit, candidates, trials, say)
        leader = trials[result.winner] if result.winner else None
        if not (
            result.winner and leader and leader.awaits_types and worth_more_checks(project, result, leader)
        ):
            return trials, result
        say(f"checking the types of {result.winner}")
        trials = check_types(project, candidates, trials, result.winner)


def kit_for(
    project: Project,
    candidates: Mapping[str, Entrant],
    *,
    repro: Path | None = None,
    probes: Path | None = None,
    claims: Sequence[Path] = (),
) -> Kit:
    """Read the user's files, and run them on the unpatched code."""
    pool = [changes_of(entrant) for entrant in candidates.values()]
    given = read_reproducer(repro, project.root) if repro else None
    written = written_probes(read_python(probes)) if probes else None
    if written and not written.probes:
        raise UsageError(f"{probes} has no top-level probe_* function")
    offers = [_read_offer(project, file) for file in claims]
    kit = assemble(project, "", given, [] if written else [path for changes in pool for path in changes])
    if written:
        kit = with_probes(project, kit, [written])
    if is_sampled(project):
        code = [code_only(project.snapshot, changes) for changes in pool]
        edited = [path for offer in offers for path in offer.files]
        # This runs them, so that every later run finds the project's code compiled.
        files = startable(project, files_to_sample(project.snapshot, code, edited))
        kit = kit.model_copy(update={"sampled": files})
    return kit.model_copy(update={"unvouched": gather(project, offers)})


def read_entrant(project: Project, patch: bytes) -> Entrant:
    try:
        return read_patch(project.snapshot, patch, project.prefix)
    except EditError as error:
        return str(error)


def _read_offer(project: Project, file: Path) -> Offer:
    """A Python file inside the project runs in its folder. All its tests count as new."""
    if file.suffix != ".py":
        entrant = read_entrant(project, read_bytes(file))
        return Offer(
            name=str(file), files=changes_of(entrant), flaw=entrant if isinstance(entrant, str) else ""
        )
    folder, place = runner_folder(project.snapshot), file.resolve().parent
    if place.is_relative_to(project.root / folder) and place != project.root:
        folder = f"{place.relative_to(project.root).as_posix()}/"
    try:
        source = as_tests(read_python(file))
    except RecursionError as error:
        raise UsageError(f"{file} nests its expressions too deeply") from error
    return Offer(name=str(file), files={f"{folder}test_unvouched_{file.name}": source.encode()})
