"""The cite node: check the citations in the lines that the leader adds, and ask for a repair of bad ones."""

import re
from functools import partial

from ..core.results.cite import Citation
from ..prompts import render
from ..tools.repo.patches import changed_lines
from ..tools.repo.snapshot import Changes, Snapshot, digest
from ..tools.typecheck.silencing import silencing
from ..tools.voting.patches.conduct import added_text
from ..tools.voting.patches.judge import with_trial
from ..tools.voting.patches.trial import Trial
from .mending import Loop, mend
from .state import Context, Round, State, Update

# A citation in a comment may run over two lines.
_COMMENT_MARK = re.compile(r"^[ \t]*(#+|//+|\*)?[ \t]*", re.MULTILINE)


def cite(state: State, context: Context) -> Update:
    from ..tools.law.check import check_text

    name, snapshot = state.winner or "", context.project.snapshot

    def examine(trial: Trial, changes: Changes) -> Trial:
        text = _COMMENT_MARK.sub("", added_text(snapshot, changes))
        return trial.model_copy(update={"citations": check_text(text, trial.law or "").citations})

    if state.trials[name].citations is None:
        trial = examine(state.trials[name], state.candidates[name].changes)
        context.say("cite", f"{name}: {len(trial.citations or [])} citations, {len(trial.bad_citations)} bad")
        return {"trials": with_trial(state.entrants, state.trials, name, trial)}
    # A citation may be part of what a function returns, so its repair may change a probe's value.
    loop = Loop(
        "cite", examine, partial(_round, snapshot, name), partial(silencing, snapshot), same_values=False
    )
    return mend(state, context, name, loop)


def _round(snapshot: Snapshot, name: str, trial: Trial, changes: Changes) -> Round:
    bad = trial.bad_citations
    return Round(
        kind="citations",
        hash=_hash(bad),
        problems=[f"{citation.text}: {citation.reason}" for citation in bad],
        candidate=name,
        changes=dict(changes),
        prompt=render("bad_citations", citations=bad),
        lines=changed_lines(snapshot, changes),
    )


def _hash(bad: list[Citation]) -> str | None:
    facts = sorted(repr((citation.act, citation.article, citation.status)) for citation in bad)
    return digest("".join(facts).encode())[:16] if facts else None
