"""Source text as escaped HTML, with its syntax coloured."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name
from pygments.token import Token

# Pygments takes about a second for this much.
_MOST_COLOURED = 100_000
_LONGEST_LINE = 400

_LANGUAGES = {
    **dict.fromkeys((".py", ".pyi"), "python"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".tsx"), "typescript"),
}
_CLASSES = (
    (Token.Comment, "c"),
    (Token.Literal.String, "s"),
    (Token.Literal.Number, "n"),
    (Token.Keyword, "k"),
    (Token.Operator.Word, "k"),
    (Token.Name.Function, "f"),
    (Token.Name.Class, "f"),
    (Token.Name.Decorator, "f"),
    (Token.Name.Builtin, "n"),
)
_HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]")


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(PurePosixPath(path).suffix)


def coloured(text: str, language: str | None = "python", changed: tuple[int, int] = (0, 0)) -> Markup:
    """Return `text` with the span `changed` marked. A reviewer must see all that the interpreter sees, so
    invisible characters, and those that reorder a line, are spelled out.
    """
    start, end = changed[0], max(changed)
    html: list[str] = []
    at = 0
    for kind, token in _tokens(text, language):
        low, high = (min(max(edge - at, 0), len(token)) for edge in (start, end))
        inner = _visible(token[:low])
        inner += f"<mark>{_visible(token[low:high])}</mark>" if high > low else ""
        inner += _visible(token[high:])
        html.append(f'<span class="{kind}">{inner}</span>' if kind else inner)
        at += len(token)
    return Markup("".join(html))


def _visible(text: str) -> str:
    return _HIDDEN.sub(lambda match: f'<b class="unseen">{ascii(match[0])[1:-1]}</b>', str(escape(text)))


@lru_cache(maxsize=8192)
def _tokens(text: str, language: str | None) -> list[tuple[str, str]]:
    if not language or len(text) > _MOST_COLOURED or max(map(len, text.split("\n"))) > _LONGEST_LINE:
        return [("", text)]
    runs: list[tuple[str, str]] = []
    # Unlike `get_tokens`, this gives the text back exactly. Some rules need the end of the line.
    for _, token, piece in _lexer(language).get_tokens_unprocessed(text + "\n"):
        kind = next((name for parent, name in _CLASSES if token in parent), "")
        runs.append((kind, runs.pop()[1] + piece if runs and runs[-1][0] == kind else piece))
    kind, last = runs.pop()
    return [*runs, (kind, last[:-1])]


@lru_cache
def _lexer(language: str) -> Lexer:
    return find_lexer_class_by_name(language)()
