"""Reading a user's file of issue-and-patch pairs."""

import codecs
import hashlib
import json
import os
import re
from pathlib import Path
from posixpath import normpath

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from ...core.errors import UsageError
from ...core.inputs import read_text
from ...core.results.locate import ImportResult
from .fixes import Fix, save_fixes
from .trees import is_bare, open_tree

_HEADER = re.compile(r"^--- (.+)\n\+\+\+ (.+)|^rename to (.+)", re.MULTILINE)


class _Pair(BaseModel):
    """The second name of each field is SWE-bench's."""

    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    key: str | None = Field(default=None, validation_alias=AliasChoices("id", "instance_id"))
    issue: str = Field(min_length=1, validation_alias=AliasChoices("issue", "problem_statement"))
    patch: str | None = None
    files: list[str] | None = None
    base_commit: str | None = Field(default=None, pattern="^([0-9a-f]{40}|[0-9a-f]{64})$")


def import_pairs(root: Path, source: Path) -> ImportResult:
    """Keep every pair in a file of JSON lines or one JSON list, or none if one is faulty."""
    tree = open_tree(root, "HEAD" if is_bare(root) else None)
    fixes: dict[str, Fix] = {}
    for place, row in _rows(source):
        try:
            pair = _Pair.model_validate_json(row)
        except ValidationError as error:
            first = error.errors()[0]
            raise UsageError(": ".join(map(str, (place, *first["loc"][:1], first["msg"])))) from error
        named = [normpath(path.replace("\\", "/")) for path in pair.files or patched_paths(pair.patch or "")]
        if not named:
            raise UsageError(f"{place}: give `patch`, a unified diff, or `files`, a list of paths")
        # git writes paths from the top of the repository, which may be above the project.
        paths = sorted({path if path in tree.blobs else path.removeprefix(tree.prefix) for path in named})
        key = pair.key or hashlib.sha256(json.dumps([pair.issue, paths]).encode()).hexdigest()[:10]
        base = pair.base_commit or (tree.commit and f"{tree.commit}^")
        if fixes.setdefault(key, fix := Fix(key, pair.issue, paths, base)) != fix:
            raise UsageError(f"{place}: the id {key} is also that of another pair")
    if not fixes:
        raise UsageError(f"{source} has no pairs")
    save_fixes(root, fixes.values())
    strangers = [fix.key for fix in fixes.values() if not tree.blobs.keys() & fix.paths]
    return ImportResult(imported=len(fixes), without_known_files=strangers)


def patched_paths(patch: str) -> list[str]:
    """Return the files that a unified diff leaves changed, without needing it to apply."""
    paths: list[str] = []
    for match in _HEADER.finditer(patch.replace("\r\n", "\n")):
        old, new, moved = (_unquoted(name or "") for name in match.groups())
        prefixed = new.startswith("b/") and old.startswith(("a/", "/dev/null"))
        paths.append(moved or (new[2:] if prefixed else new))
    return [path for path in dict.fromkeys(paths) if path != "/dev/null"]


def _unquoted(name: str) -> str:
    name = name.partition("\t")[0]
    if re.fullmatch(r'"(?:[^"\\]++|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*+"', name):
        return os.fsdecode(codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1"))
    return name


def _rows(source: Path) -> list[tuple[str, str]]:
    text = read_text(source)
    if not text.lstrip().startswith("["):
        return [(f"{source}, line {at}", line) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
    try:
        return [(f"{source}, item {at}", json.dumps(item)) for at, item in enumerate(json.loads(text), 1)]
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{source} is not JSON: {error}") from error
