"""One spelling of a text for the patterns to read, and the way back to the original's offsets.

Folded text has single spaces, `-` for every dash, `"` and `'` for curly quotes, `^2` for a superscript,
composed letters, and no hyphenation, invisible characters, HTML entities or Markdown emphasis.
"""

import html
import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from itertools import accumulate

Letters = tuple[str, str]
"""Look-alike letters, and those of the text's own alphabet that they stand for."""

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SIGNS = {
    **dict.fromkeys("‐‑‒–—―−﹣－\x96\x97", "-"),
    **dict.fromkeys("“”„‟″", '"'),
    **dict.fromkeys("‘’‛ʼ′`´", "'"),
    **dict.fromkeys("ㆍ․‧・･∙•⋅ᆞ", "·"),
    **dict.fromkeys("∼〜", "~"),
    **dict.fromkeys("*\\\u00ad\u0301\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", ""),
    **dict.fromkeys("\t\r\v\f\x85\u00a0\u2028\u2029\u202f\u205f\u3000", " "),
    **dict.fromkeys(map(chr, range(0x2000, 0x200B)), " "),
}
_COMPATIBLE = "\ufb00-\ufb04\uff01-\uff5e｢｣"

_DECOMPOSED = re.compile(r"(.[\u0300\u0302-\u036f\u1161-\u1175\u11a8-\u11c2]{1,2})")
# Each branch opens with a literal, which lets the engine skip ahead to the next candidate.
_LAYOUT = re.compile(
    r"(-(?<=[^\W\d]-) ?\r?\n\s{0,80}+(?=[a-zа-яіїєґ])"
    r"|\u00ad\s{1,80}+"
    r"|\n[ \t]{0,80}+(?:>{1,4}|#{1,6}|//|- ?[0-9]{1,3} ?-(?=[ \r]{0,80}\n))"
    r"|\n(?<=[,;§]\n)\s{0,9}+[0-9]{1,3} ?\n\s{0,9}+(?=[0-9])"  # a page's number inside a list
    r"|\[(?:\^\w{1,20}\]|(?=[^][]{1,200}+\]\((?:http|#|/)))"
    r"|\]\((?:http|#|/)[^)\s]{0,500}+\)"
    r"|<(?:sup>[0-9]{1,3}</sup>|/?(?:[biu]|em|strong)>)"
    r"|&(?:#[0-9]{2,5}|#[xX][0-9A-Fa-f]{2,4}|nbsp|thinsp|sect|[nm]dash|amp|[lr]aquo|quot|shy);"
    r"|_(?<!__)_?(?!_))"
)
_LINE_NUMBER = re.compile(r"\n[ \t\r\n]{0,80}+([0-9]{1,2})(?=[ \t\r\n])")
_NUMBERED_LINES = 5
_SPACES = re.compile(r"(  ++)")


class _Rewrite:
    """One substitution over a text, which remembers where each piece came from."""

    def __init__(self, text: str, pattern: re.Pattern[str], replace: Callable[[str], str]) -> None:
        pieces = pattern.split(text)
        self._old = array("q", accumulate(map(len, pieces), initial=0))
        found = pieces[1::2]
        replacements = {piece: replace(piece) for piece in set(found)}
        pieces[1::2] = map(replacements.__getitem__, found)
        self._new = array("q", accumulate(map(len, pieces), initial=0))
        self.text = "".join(pieces)

    def origin(self, position: int) -> tuple[int, int]:
        """Return the span that the character at `position` came from."""
        piece = bisect_right(self._new, position) - 1
        if piece % 2:
            return self._old[piece], self._old[piece + 1]
        start = self._old[piece] + position - self._new[piece]
        return start, start + 1


def _layout(piece: str) -> str:
    if piece.startswith("<sup>"):
        return "^" + piece.removeprefix("<sup>").removesuffix("</sup>")
    if piece[0] == "&":
        return html.unescape(piece)
    return " " if piece[0] == "\n" else ""


def _blank_line_numbers(text: str) -> str:
    """Blank the numbers down the margin of pleading paper, which turn "28⏎12 U.S.C." into title 12."""
    runs: list[list[re.Match[str]]] = []
    for match in _LINE_NUMBER.finditer("\n" + text):
        last = runs[-1][-1] if runs else None
        if last and int(match[1]) == int(last[1]) + 1 and text.count("\n", last.end(), match.start()) <= 1:
            runs[-1].append(match)
        else:
            runs.append([match])
    pieces: list[str] = []
    position = 0
    for run in runs:
        # A table of authorities may list titles 15, 16, 17, 18 and 19 on successive lines.
        if (
            len(run) >= _NUMBERED_LINES
            and sum(text.startswith(" U", each.end() - 1) for each in run) < len(run) / 2
        ):
            for match in run:
                pieces += text[position : match.start(1) - 1], " " * len(match[1])
                position = match.end() - 1
    return "".join(pieces) + text[position:]


@cache
def _signs(letters: Letters) -> tuple[re.Pattern[str], Callable[[str], str]]:
    """Return a pattern for the characters that are respelt, and their respelling."""
    signs = {**_SIGNS, **dict(zip(*letters, strict=True))}
    pattern = re.compile(
        f"([{re.escape(''.join(signs))}{_COMPATIBLE}{_SUPERSCRIPTS}]"
        f"(?:(?<=[{_SUPERSCRIPTS}])[{_SUPERSCRIPTS}]{{1,3}})?)"
    )

    def respell(piece: str) -> str:
        if piece in signs:
            return signs[piece]
        return "^" * (piece[0] in _SUPERSCRIPTS) + unicodedata.normalize("NFKC", piece)

    return pattern, respell


class Folded:
    """`text` is the folded spelling."""

    def __init__(self, original: str, letters: Letters) -> None:
        self._rewrites: list[_Rewrite] = []
        self.text = _blank_line_numbers(original)
        if not unicodedata.is_normalized("NFC", original):
            self._rewrite(_DECOMPOSED, lambda piece: unicodedata.normalize("NFC", piece))
        self._rewrite(_LAYOUT, _layout)
        self._rewrite(*_signs(letters))
        self.text = self.text.replace("\n", " ")
        self._rewrite(_SPACES, lambda _: " ")

    def _rewrite(self, pattern: re.Pattern[str], replace: Callable[[str], str]) -> None:
        self._rewrites.append(_Rewrite(self.text, pattern, replace))
        self.text = self._rewrites[-1].text

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """Return the span of the original that a span of one character or more came from."""
        for rewrite in reversed(self._rewrites):
            start, end = rewrite.origin(start)[0], rewrite.origin(end - 1)[1]
        return start, end
