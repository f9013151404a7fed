"""Reading edits and code out of a model's text."""

import re

from ..tools.repo.edits import Edit
from ..tools.repo.paths import EditError

# Tags on lines of their own, because source files hold `=======` lines and code fences.
_EDIT_START = re.compile(r"^[ \t]*<edit path=(.*)>[ \t]*$", re.MULTILINE)
_EDIT_BODY = re.compile(r"\s*<old>\n?(.*?)</old>\s*<new>\n?(.*)</new>\s*</edit>", re.DOTALL)
_BODY_END = re.compile(r"</new>\s*(</edit>|<old>)")


def read_edits(text: str) -> list[Edit]:
    """Return the edits in an answer. One that is malformed spoils them all."""
    _, *parts = _EDIT_START.split(text.replace("\r\n", "\n"))
    edits: list[Edit] = []
    for path, rest in zip(parts[::2], parts[1::2], strict=True):
        body = _EDIT_BODY.match(rest) if rest.count("</old>") <= 8 else None
        if not body or _holds_a_second_body(body[2]):
            raise EditError(f"The edit to {path} is not in the form that was asked for. No edit was applied.")
        edits.append(Edit(path[1:-1] if path[:1] in "\"'" else path, body[1], body[2]))
    if len(edits) < text.count("</edit>") - sum((edit.old + edit.new).count("</edit>") for edit in edits):
        raise EditError("An edit does not start with its <edit path=...> line. No edit was applied.")
    return edits


def _holds_a_second_body(new: str) -> bool:
    last = new.rfind("<old>")
    return any(end.start(1) <= last for end in _BODY_END.finditer(new))


def read_tagged(text: str, tag: str) -> str | None:
    """Return the code between `<tag>` and `</tag>`, without the fence that a model may add."""
    _, found, rest = text.partition(f"<{tag}>")
    body, closed, _ = rest.rpartition(f"</{tag}>")
    if not (found and closed):
        return None
    return read_code(body) if body.lstrip().startswith("```") else body.strip("\n") + "\n"


def read_code(text: str) -> str:
    """Return the longest fenced block, or the text if it has no fence. An open fence runs to the end."""
    blocks = re.findall(r"^(`{3,})[^\n`]*\n(.*?)(?:^\1`*[ \t]*$|\Z)", text, re.MULTILINE | re.DOTALL)
    return max((code for _, code in blocks), key=len, default=text)
