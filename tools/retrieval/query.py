"""An issue taken apart: its words by where they stand, and the names, paths and frames that it quotes."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .terms import Array, among, distinct, pairs, words

HEAD_CHARS, TAIL_CHARS = 30_000, 10_000

_FILLER = """a about above actual actually after again all already also although always am an and another
any anything appear are around as at be because been before behavior behaviour being believe below between
both bug but by can cannot could currently d describe description did didn do does doesn doing don e each
either else even example expect expected feature few following for found from g github guess had happen
happy has have having he hello here hi how however http https i idea if in instead into is isn issue it its
just know like ll m make many may maybe me might more most much must my need nice no not now of on one only
or other our please possible pr probably problem propose rather re really reproduce reproduction right s
same say see seem shall she should since so solution some something still such suggest sure t than thank
that the their them then there these they thing think this those though through to too try us use ve very
want was way we well were what when where whether which while who why will with without work would www com
org you your"""
FILLER = distinct(words(_FILLER))[0]

# What a tracker adds: a template's comments, and Trac's note of the last editor.
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->|\(last modified by [^()\n]{1,60}\)", re.DOTALL)
_COMMIT = re.compile(r"(?<![\w.-])(?=[a-f]*\d)[0-9a-f]{7,40}\b")
_TICKET = re.compile(r"(?:#|\bgh-|\bPR |\b(?:ticket|issues?|pull)[:/ ])(\d{3,5})\b", re.IGNORECASE)
_FORM_LINE = re.compile(
    r"\s*+(?:[-*] \[[ xX]\]|(?:(?:[-*] )?[\w .-]{1,40}(?::|==| )|(?<=  ))\s*+(?:v?\d+\.\d\S*+|None)\s*$)"
)
# The patterns below start again at each letter of a word, so a dump or a digest is cut short.
_LONG_WORD = re.compile(r"(?<![\w@-])([\w@-]{200})[\w@-]+")
_CODE_LINE = re.compile(
    r"\s*(?:>>>|\.\.\.|\$ |In \[|Out\[|File \"|at |@\w|[\w.]+ ?[=(]"
    r"|(?:def|class|import|from|return|const|let|var) )|\t| {4}"
)
_NAME = re.compile(r"[^\W\d]\w*+(?:(?:\.|::|#)[^\W\d]\w*+)*", re.ASCII)
_PATH = re.compile(r"[\w@-]++(?:[./\\]{1,2}[\w@-]++)++|\.\w+|\b[A-Z]\w*file\b|\b[A-Z]{5,}\b")
_FRAME = re.compile(
    r'File "(?P<path1>[^"\n]+)", line (?P<line1>\d{1,7})(?:, in (?P<name1>\w+))?'
    r"|(?:\bat (?:async |new )?(?P<name2>[\w.$]++) ?\()?"
    r"(?<![\w./\\@-])(?P<path2>[\w./\\@-]+\.[a-z]{1,4})"
    r"(?:(?::|#L)(?P<line2>\d{1,7})(?:[:,]? in (?P<name3>\w+))?| in (?P<name4>\w+)\()"
)


class Frame(NamedTuple):
    """`depth` is 0 where the error was raised. `name` may be empty, and `line` 0."""

    path: list[str]
    line: int
    name: str
    depth: int


class Name(NamedTuple):
    """`as_code` is whether it is ever written like an identifier, and not just as a word."""

    times: int
    in_title: bool
    in_prose: bool
    as_code: bool


class Query:
    """`weights[view]` gives each of `terms` its weight in the title, the prose, the code, the lead or all."""

    def __init__(self, issue: str) -> None:
        if len(issue) > HEAD_CHARS + TAIL_CHARS:
            issue = f"{issue[:HEAD_CHARS]}\n{issue[-TAIL_CHARS:]}"
        first, *rest = _LONG_WORD.sub(r"\1", _COMMENT.sub("", issue)).strip().splitlines() or [""]
        rest = [line[:2000] for line in rest if not _FORM_LINE.match(line)]
        self.title = first[:200]
        self.text = "\n".join([first, *rest])
        prose, code = _prose_and_code(rest)
        prose = f"{first}\n{prose}"
        stream = words(self.text)
        self.length = len(stream)
        self.phrase = pairs(stream)
        self.title_phrase = pairs(words(self.title))
        self.prose_phrase = pairs(words(prose))
        self.terms = distinct(np.concatenate([stream, stream ^ 1]))[0]
        views = {"all": stream, "title": words(self.title), "prose": words(prose), "code": words(code)}
        self.weights = {view: np.log2(1 + self._count(found)) for view, found in views.items()}
        self.weights["lead"] = np.log2(1 + self._count(stream, 1 / (1 + np.arange(len(stream)) / 25)))
        self.weights["all"] = self.weights["all"] + self.weights["title"]
        self.names = _names(self.text, self.title, prose)
        self.frames = _frames(self.text)
        unframed = re.sub(r'File "[^"\n]+"', "", self.text)
        self.paths = list(dict.fromkeys(_PATH.findall(unframed)))
        self.commits = {commit[:7] for commit in _COMMIT.findall(self.text)}
        self.tickets = words(" ".join(_TICKET.findall(self.text)))
        self.joined = ["".join(two) for two in pairwise(re.findall(r"[A-Za-z]+", prose[:1500]))]

    def _count(self, stream: Array, weights: Array | None = None) -> Array:
        weights = np.ones(len(stream)) if weights is None else weights
        known = among(stream, self.terms) & ~among(stream, FILLER)
        # A word also counts, less, for the identifier that joins it from parts, and the reverse.
        spellings = np.searchsorted(self.terms, np.concatenate([stream[known], stream[known] ^ 1]))
        return np.bincount(spellings, np.concatenate([weights[known], weights[known] / 3]), len(self.terms))


def split_path(path: str) -> list[str]:
    """Return the last parts of a path that was written on any system."""
    return [part for part in re.split(r"[/\\]", path) if part.strip(".")][-12:]


def _prose_and_code(lines: list[str]) -> tuple[str, str]:
    prose: list[str] = []
    code: list[str] = []
    fenced = False
    for line in lines:
        if line.count("```") == 1:
            fenced = not fenced
        elif fenced or _CODE_LINE.match(line):
            code.append(line)
        elif not line.startswith("#"):
            prose.append(re.sub(r"https?://\S+", "", line))
    return "\n".join(prose), "\n".join(code)


def _names(text: str, title: str, prose: str) -> dict[str, Name]:
    """Each identifier, and each two neighbours of a dotted one."""

    def found(text: str) -> list[tuple[str, bool]]:
        names: list[tuple[str, bool]] = []
        for match in _NAME.finditer(text):
            parts = re.split(r"[.:#]+", match[0])
            marked = len(parts) > 1 or text[match.end() : match.end() + 1] in ("(", "`")
            names += [(part, marked or "_" in part or part[1:] != part[1:].lower()) for part in parts]
            names += [(".".join(two), True) for two in pairwise(parts)]
        return names

    everywhere = found(text)
    as_code = {name for name, marked in everywhere if marked}
    in_title, in_prose = ({name for name, _ in found(part)} for part in (title, prose))
    # What the issue's own example defines is not the project's, unless the text speaks of it too.
    own = set(
        re.findall(r"\b(?:class|def|function|const|let) (\w+)|(?:^|>>> )[ \t]*(\w+) = ", text, re.MULTILINE)
    )
    as_code -= {first or second for first, second in own} - in_prose
    filler = set(_FILLER.split())
    return {
        name: Name(times, name in in_title, name in in_prose, name in as_code)
        for name, times in Counter(name for name, _ in everywhere).items()
        if len(name) > 1 and (name in as_code or name.lower() not in filler)
    }


def _frames(text: str) -> list[Frame]:
    frames: list[Frame] = []
    for trace in text.split("Traceback (most recent call last)"):
        matches = list(_FRAME.finditer(trace))
        for at, match in enumerate(matches):
            path = split_path(match["path1"] or match["path2"])
            name = match["name1"] or match["name2"] or match["name3"] or match["name4"] or ""
            line = int(match["line1"] or match["line2"] or 0)
            # Python prints the innermost frame last, and other languages first.
            depth = len(matches) - 1 - at if path and path[-1].endswith(".py") else at
            frames.append(Frame(path, line, name.rpartition(".")[2], depth))
    return frames
