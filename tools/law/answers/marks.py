"""Finding what an answer sets off as quoted, in any language's marks and in Markdown."""

import re
from typing import NamedTuple

# Marks of one family close each other, since writers mix them. In each family some only open or only close.
_OPENERS, _CLOSERS = "„‟«‹‚‛「『｢《〈⟪〝❝❛", "」』｣》〉⟫〞〟❞❜"
_DOUBLE, _SINGLE = '"“”„‟«»″＂〝〞〟❝❞「」『』｢｣《》〈〉⟪⟫', "'‘’‚‛‹›＇❛❜`´"
_SPELT = {
    **dict.fromkeys(("&quot;", "&#34;", "''"), '"'),
    **dict.fromkeys(("&laquo;", "&ldquo;", "&bdquo;", "<q>", "<<", "``"), "«"),
    **dict.fromkeys(("&raquo;", "&rdquo;", "</q>", ">>"), "」"),
    **dict.fromkeys(("&lsquo;", "&rsquo;", "&#39;"), "'"),
}
_MARK = re.compile("|".join([*map(re.escape, _SPELT), f"[{_DOUBLE}{_SINGLE}]"]))
_MARGIN = r"^[ \t]*(?:(?:[-*+]|\d{1,3}[.)]) +)*"
_BLOCKS = (
    # In Markdown a quote runs on to the next blank line.
    rf"{_MARGIN}>.*(?:\n[ \t]*(?![-*+#] |\d{{1,3}}[.)] )\S.*)*",
    r"^[ \t]*(?P<fence>```|~~~).*\n(?s:.*?)(?:(?P=fence)|\Z)",
    r"(?<=:\n\n)(?:(?: {4}|\t)(?![ \t]*(?:[-*+]|\d{1,3}[.)]) ).*\n?)+",
    r"<blockquote>(?s:.*?)(?:</blockquote>|\Z)",
)
_BLOCK = re.compile("|".join(_BLOCKS), re.MULTILINE)
_BLOCK_MARKS = re.compile(rf"{_MARGIN}(?:>+|(?:```|~~~).*)|```|~~~|</?blockquote>", re.MULTILINE)
_ITALIC = re.compile(r":\s{1,3}(?P<quote>(?P<mark>[*_])(?![*_\s])(?P<words>[^\n*_]{15,})(?P=mark))")
# Korean particles follow a closing mark with no space, so Hangul does not make an apostrophe.
_LETTER = re.compile(r"[^\W_가-힣]")
_DECADE = re.compile(r"\d0s\b")
_BEFORE_OPENING = re.compile(r"[\s(\[*_:—–-]?")


class Quoted(NamedTuple):
    """`words` are what stands inside the marks, and `[start:end]` includes the marks."""

    start: int
    end: int
    words: str
    block: bool = False


def find_quoted(text: str) -> list[Quoted]:
    """Return the outermost quotations, in order. A mark that is never closed runs to the end of the text."""
    found: list[Quoted] = []
    position = 0
    for block in _BLOCK.finditer(text):
        found += _inline(text, position, block.start())
        words = _BLOCK_MARKS.sub(lambda mark: " " * len(mark[0]), block[0]).rstrip()
        found.append(Quoted(block.start(), block.start() + len(block[0].rstrip()), words, block=True))
        position = block.end()
    found += _inline(text, position, len(text))
    for match in _ITALIC.finditer(text):
        start, end = match.span("quote")
        if not any(one.start < end and start < one.end for one in found):
            found.append(Quoted(start, end, match["words"]))
    return sorted(one for one in found if re.search(r"\w", one.words))


def _inline(text: str, start: int, end: int) -> list[Quoted]:
    found: list[Quoted] = []
    opening: re.Match[str] | None = None
    closed: re.Match[str] | None = None
    depth = 0
    for mark in _MARK.finditer(text, start, end):
        before, after = text[max(start, mark.start() - 1) : mark.start()], text[mark.end() : mark.end() + 1]
        single, sign = _is_single(mark), _SPELT.get(mark[0], mark[0])
        if single and _LETTER.match(before) and _LETTER.match(after):
            continue
        if single and not opening and _DECADE.match(text, mark.end()):
            continue
        leads = bool(_BEFORE_OPENING.fullmatch(before) and after.strip())
        if opening:
            if single == _is_single(opening):
                opens = sign in _OPENERS or (sign not in _CLOSERS and leads and after.isalnum())
                depth += 1 if opens else -1
            if not depth:
                found.append(Quoted(opening.start(), mark.end(), text[opening.end() : mark.start()]))
                opening, closed = None, mark if single else None
        elif single and _LETTER.match(before):
            # In 'the tenants' rights', the mark that seemed to close was an apostrophe.
            if closed and not re.search(r"\n", text[closed.end() : mark.start()]):
                first = found.pop()
                found.append(
                    Quoted(first.start, mark.end(), first.words + text[closed.start() : mark.start()])
                )
                closed = mark
        elif sign in _OPENERS or leads or after.isalnum() or (not before.strip() and sign not in _CLOSERS):
            opening, depth = mark, 1
        elif not before.isdigit():
            first = max(text.rfind("\n", start, mark.start()) + 1, found[-1].end if found else start)
            found.append(Quoted(first, mark.end(), text[first : mark.start()]))
            closed = None
    return [*found, Quoted(opening.start(), end, text[opening.end() : end])] if opening else found


def _is_single(mark: re.Match[str]) -> bool:
    return _SPELT.get(mark[0], mark[0]) in _SINGLE
