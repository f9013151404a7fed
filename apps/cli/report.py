"""A session in the terminal: the diff or the answer, the verdict and the evidence."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...core.results.session import Applied, SessionList, SessionResult
from .answer import show_answer
from .output import plain

_VERDICTS = {"verified": "bold green", "review": "bold yellow", "failed": "bold red"}
_CHECKS = {"passed": ("ok", "green"), "short": ("short", "yellow"), "failed": ("failed", "red")}
_DIFF = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}


def show_result(console: Console, result: SessionResult) -> None:
    if text := result.patch or result.code:
        show_source(console, text, diff=bool(result.patch))
    if result.answer:
        show_answer(console, result)
    verdict = result.verdict or result.status
    headline = Text.assemble((verdict.upper(), _VERDICTS.get(verdict, "bold")), f"  session {result.session}")
    console.print(headline + (f", {result.status}" if result.status in ("accepted", "rejected") else ""))
    table = Table(box=None, show_header=False, padding=(0, 1))
    for width in (6, 10, None):
        table.add_column(min_width=width, overflow="fold")
    for check in result.evidence:
        table.add_row(Text(*_CHECKS[check.status]), check.name, plain(check.detail))
    console.print(table if result.evidence else plain(result.reason))
    usage = result.usage
    cost = f", ${usage.cost:.4f}" if usage.cost else ""
    spent = f"{usage.calls} calls, {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out{cost}"
    for line in (f"{usage.model}: {spent}", *result.notes):
        console.print(plain(line), style="dim")
    if step := _next_step(result):
        console.print(f"\n{step}")


def show_details(console: Console, result: SessionResult) -> None:
    """All that a reviewer needs: a patch from each cluster, where they differ, and the repair rounds."""
    if result.reproducer:
        console.rule("Reproducer")
        show_source(console, result.reproducer)
    for cluster in result.clusters:
        if result.winner not in cluster.members and cluster.members[0] in result.candidates:
            console.rule(f"Another cluster: {', '.join(cluster.members)}")
            show_source(console, result.candidates[cluster.members[0]], diff=result.job != "solve")
    for name, text in result.candidates.items() if result.job == "ask" else ():
        if name != result.winner:
            console.rule(f"Another answer: {name}")
            show_source(console, text)
    sections = {
        "Retrieved": [f"{one.name}  {one.title or ''}" for one in result.retrieved],
        "Similar decisions": [one.heading for one in result.precedents],
        "Differences": [
            "\n".join(
                [difference.input, *(f"  {name}: {text}" for name, text in difference.outcomes.items())]
            )
            for difference in result.differences[:3]
        ],
        "Dropped": [f"{name}: {reason}" for name, reason in result.dropped.items()],
        "Repair rounds": [
            f"{one.kind} {one.hash or 'clean'}: {one.note or '; '.join(one.problems[:3])}"
            for one in result.rounds
        ],
        "Decisions": [f"{one.time} {one.action} {one.text}" for one in result.decisions],
    }
    for title, lines in sections.items():
        if lines:
            console.rule(title)
            console.print(plain("\n".join(lines)))
    allies = [name for one in result.clusters if result.winner in one.members for name in one.members]
    console.rule(f"Result: {', '.join(allies) or result.winner or 'none'}")
    show_result(console, result)


def show_source(console: Console, text: str, *, diff: bool = False) -> None:
    for line in plain(text).rstrip("\n").split("\n"):
        console.print(Text(line, _DIFF.get(line[:1], "") if diff else ""), soft_wrap=True)
    console.print()


def show_sessions(console: Console, found: SessionList) -> None:
    pool = all(session.status == "waiting" for session in found.sessions)
    table = Table(box=None)
    for title in ("Session", "Started (UTC)", "Verdict", "Status"):
        table.add_column(title, no_wrap=True)
    table.add_column("Request, and why it waits" if pool else "Request", overflow="fold")
    for one in found.sessions:
        table.add_row(
            one.id,
            one.created[:16].replace("T", " "),
            Text(one.verdict or "", _VERDICTS.get(one.verdict or "", "")),
            "applied" if one.applied else one.status,
            Text.assemble(plain(one.title), (f"\n{plain(one.reason[:300])}" if pool else "", "dim")),
        )
    console.print(table if found.sessions else "No sessions.")


def show_applied(console: Console, done: Applied) -> None:
    caveat = f" (verdict: {done.verdict})" if done.applied and done.verdict != "verified" else ""
    console.print(
        plain(f"{'Patched' if done.applied else 'Restored'} {', '.join(done.files)} in {done.root}{caveat}")
    )


def _next_step(result: SessionResult) -> str | None:
    if result.applied:
        return f"Applied. To take it back: vouchgraph undo {result.session}"
    if result.status == "waiting":
        return f"To decide: vouchgraph review {result.session}"
    if result.status == "interrupted":
        return f"To go on: vouchgraph resume {result.session}"
    if result.patch and result.status in ("done", "accepted"):
        return f"To apply it: vouchgraph apply {result.session}"
    return None
