"""Source that git ignores and the project imports. A checker reads it; no test or model does."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ..repo.files import is_secret, list_ignored
from ..repo.project import Project
from ..repo.source import source_text
from .checker import PYTHON
from .imports import Imports, module_of

_MOST_FILES = 5000
_NO_SOURCE = re.compile(r"(^|/)(node_modules|site-packages|__pycache__|\.(?!next|nuxt|svelte-kit)[^/]*)$")
_PRIVATE = re.compile(r"(?i)(settings|secret|credential|config)[^/]*(?<!\.d\.ts)$")


def with_generated(project: Project, suffixes: tuple[str, ...]) -> Project:
    """Return the project with such files among the build products that its workspaces get."""
    groups = [
        files
        for entry in list_ignored(project.root)
        if (files := list(islice(_sources(project, entry.rstrip("/"), suffixes), _MOST_FILES)))
    ]
    # tsc's settings say which files count. mypy and pyright would check a stale `build` folder too.
    if groups and suffixes == PYTHON:
        tracked = project.snapshot.read_many(
            path for path in project.snapshot.entries if path.endswith(PYTHON)
        )
        imports = Imports({path: source_text(path, data) for path, data in tracked})
        groups = [files for files in groups if any(_is_imported(project, imports, path) for path in files)]
    products = {*project.environment.products, *(path for files in groups for path in files)}
    return replace(project, environment=replace(project.environment, products=tuple(sorted(products))))


def _sources(project: Project, path: str, suffixes: tuple[str, ...]) -> Iterator[str]:
    place = project.root / path
    if place.is_symlink() or _NO_SOURCE.search(path) or not os.access(place, os.R_OK):
        return
    if place.is_dir():
        for name in [] if (place / "pyvenv.cfg").exists() else sorted(os.listdir(place)):
            yield from _sources(project, f"{path}/{name}", suffixes)
    elif path.endswith(suffixes) and place.is_file() and not (is_secret(path) or _PRIVATE.search(path)):
        yield path


def _is_imported(project: Project, imports: Imports, path: str) -> bool:
    names = {module_of(path.removeprefix(f"{root}/")) for root in project.environment.import_roots}
    return any(found.exact or found.module in names for found in imports.of(module_of(path)))
