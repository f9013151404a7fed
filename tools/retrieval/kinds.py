"""What part a file plays in its project, and which files are not searched at all."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import lru_cache
from posixpath import dirname, splitext

from ..repo.files import is_secret, looks_like_test


class Kind(IntEnum):
    SOURCE = 0
    TEST = 1
    EXAMPLE = 2
    DOC = 3
    OTHER = 4


def _suffixes(text: str) -> frozenset[str]:
    return frozenset(text.split())


CODE = _suffixes(
    ".py .pyi .pyw .pyx .pxd .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro .go .rs .java .kt "
    ".scala .groovy .c .h .cc .cpp .cxx .hpp .hh .cu .m .mm .cs .fs .swift .rb .php .pl .pm .lua .r .jl "
    ".dart .ex .exs .erl .hs .ml .clj .el .lisp .zig .nim .f90 .sol .sh .bash .zsh .ps1 .sql .tf .elm .vb"
)
_PROSE = frozenset({".md", ".mdx", ".rst", ".txt", ".adoc", ".tex", ".po", ".pot", ".ipynb"})
_NOT_WRITTEN = _suffixes(
    ".png .jpg .jpeg .gif .ico .webp .pdf .eps .mo .gz .zip .whl .jar .so .dll .exe .pyc .woff .woff2 "
    ".ttf .npy .npz .pkl .mp4 .lock .map .snap"
)
_LEFT_OUT = re.compile(
    r"/(?:_?vendor(?:ed)?|third[_-]?party|3rdparty|c?extern|node_modules|bower_components|site-packages"
    r"|build/lib|_build|(?:__)?generated(?:__)?|\.yarn|\.next)/"
    # Below the top, `dist` may be a package about distributions; only a bundler's kinds of file go.
    r"|^/dist/|/dist/.*\.(?:[cm]?js|css|html|json|d\.[cm]?ts)$"
    r"|(?:[.-]min\.(?:js|css)|\.bundle\.js|_pb2(?:_grpc)?\.pyi?|\.pb\.(?:go|cc|h)|[._]generated\.\w+"
    r"|/(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum))$"
    # A name that is not UTF-8 cannot be put in JSON or in a prompt.
    r"|[\udc80-\udcff]"
)
_TEST = re.compile(
    r"/(?:test|spec|e2e|testdata|fixtures|__mocks__)/|(?:_test|Tests?)\.\w+$|_spec\.(?:rb|lua)$"
)
_DOC = re.compile(r"/(?:docs?|documentation)/|/(?:README|CHANGE|HISTORY|NEWS|AUTHORS|LICEN[CS]E)[A-Z]*$")
_EXAMPLE = re.compile(r"/(?:examples?|samples|demos?|tutorials?|galleries|(?:asv_)?bench(?:es|marks?)?)/")
_GENERATED = re.compile(
    rb"^[ \t]*(?:#|//|/?\*|<!--|--|\"\"\")(?:.*?@generated"
    rb"|(?:(?!\. ).)*?(?:generated\b.{0,120}\bdo not (?:edit|modify)"
    rb"|do not (?:edit|modify)\b.{0,120}\bgenerated)"
    rb"|(?:.*?\bthis (?:\w+ )?|\W*)(?:file|code) (?:is|was|has been) (?:auto-?|automatically )generated)"
    rb"|^[ \t]*(?:#|//|/?\*)[ \t]*<?(?:auto-?|automatically )generated(?: by| from| file|>)",
    re.IGNORECASE | re.MULTILINE,
)


def extension(path: str) -> str:
    return splitext(path)[1].lower()


def kind_of(path: str) -> Kind:
    rooted, suffix = f"/{path}", extension(path)
    # A Python package's own `test` or `testing` folder holds the tools that it ships for its users' tests.
    shipped = re.sub(r"(?<=\w)/test(?:ing)?/", "/", rooted) if suffix == ".py" else rooted
    if looks_like_test(shipped[1:]) or _TEST.search(shipped):
        return Kind.TEST
    if suffix in CODE:
        return Kind.EXAMPLE if _EXAMPLE.search(rooted) or _DOC.search(rooted) else Kind.SOURCE
    return Kind.DOC if suffix in _PROSE or _DOC.search(rooted) else Kind.OTHER


@lru_cache(maxsize=2**18)
def searchable(path: str) -> bool:
    """Whether the name allows it: not a secret's, nor that of a binary, vendored or generated file."""
    return not (extension(path) in _NOT_WRITTEN or _LEFT_OUT.search(f"/{path}") or is_secret(path))


def written_by_hand(path: str, content: bytes) -> bool:
    """False for content that is binary, minified, or says in its first lines that it was generated."""
    if b"\0" in content[:8192]:
        return False
    if extension(path) in (".js", ".mjs", ".css") and len(content) > 2000 + 300 * content.count(b"\n"):
        return False
    head = b"\n".join(content[:1000].split(b"\n")[:8])
    return not (b"generated" in head.lower() and _GENERATED.search(head))


def marked_foreign(attributes: Mapping[str, bytes], paths: Iterable[str]) -> set[str]:
    """Return the paths that these `.gitattributes` files call generated or vendored."""
    rules: list[str] = []
    for name in sorted(attributes, key=len):
        folder = dirname(name) and f"{dirname(name)}/"
        for line in attributes[name].decode(errors="replace").splitlines():
            if mark := re.match(r"\s*([^#\s]\S*).*\s([-!]?)linguist-(?:generated|vendored)(=false)?", line):
                pattern = folder + (mark[1].lstrip("/") if "/" in mark[1] else f"**/{mark[1]}")
                rules.append(f"!/{pattern}" if mark[2] or mark[3] else f"/{pattern}")
    if not rules:
        return set()
    from pathspec import GitIgnoreSpec

    return {str(path) for path in GitIgnoreSpec.from_lines(rules).match_files(paths)}
