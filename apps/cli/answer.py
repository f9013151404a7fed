"""An answer in the terminal, with the text of each provision that it cites."""

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from ...core.results.session import SessionResult
from .output import plain

_LONGEST_TEXT = 6000
_STYLES = {"grounded": "green", "unverifiable": "yellow"}


def show_answer(console: Console, result: SessionResult) -> None:
    answer, marked, position = result.answer or "", Text(), 0
    for one in sorted([*result.citations, *result.quotations], key=lambda one: one.start):
        if one.start >= position:
            marked.append(plain(answer[position : one.start]))
            marked.append(plain(answer[one.start : one.end]), _STYLES.get(one.status, "red"))
            position = one.end
    console.print(marked + plain(answer[position:]), end="\n\n")
    for provision in result.provisions:
        console.print(
            plain(provision.name + (f" ({provision.title})" if provision.title else "")), style="bold"
        )
        text = (provision.text or "").replace("\n\n", "\n")
        if len(text) > _LONGEST_TEXT:
            text = f"{text[:_LONGEST_TEXT]}… [{len(text) - _LONGEST_TEXT:,} more characters are in --json]"
        lines = [
            Text(plain(text)),
            Text(plain(f"[{provision.caveat}]") if provision.caveat else "", "yellow"),
        ]
        console.print(Padding(Text("\n").join(filter(None, lines)), (0, 0, 1, 2), expand=False))
