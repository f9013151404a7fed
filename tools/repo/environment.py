"""How a project's code is run: its interpreter, its import roots and its build products."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from ...core.errors import UsageError
from ...sandbox.interpreter import Interpreter
from .files import list_ignored

# Ignored files that code needs in order to run. An allow-list, because ignored files are where keys live.
_BUILD_PRODUCT = re.compile(
    r"(\.(so(\.\d+)*|dylib|mo)|(^|/)(_*version_*|_?_config__|[^/]*_pb2(_grpc)?)\.pyi?|\.egg-info/)$"
)
_NOT_OURS = re.compile(r"(^|/)_?(vendor\w*|third_?party|extern\w*|examples?|docs?|tests?|stubs|benchmarks?)/")


@dataclass(frozen=True)
class Environment:
    """`import_roots`, `products` and `linked` are relative to the project."""

    interpreter: Interpreter
    import_roots: tuple[str, ...]
    products: tuple[str, ...]
    linked: tuple[str, ...]
    readable: tuple[Path, ...]


def find_environment(
    root: Path, files: Collection[str], python: str | None, *, remote: bool = False
) -> Environment:
    """With `remote`, other projects that are installed here are left out: the template has its own."""
    interpreter = find_interpreter(root, python)
    installed = list(_editable_folders(interpreter))
    own = [folder.relative_to(root).as_posix() for folder in installed if folder.is_relative_to(root)]
    layouts = [
        folder
        for folder in ("src", "lib")
        if f"{folder}/__init__.py" not in files
        and any(path.startswith(f"{folder}/") and path.endswith(".py") for path in files)
    ]
    elsewhere = [folder for folder in installed if not folder.is_relative_to(root)]
    packages = _top_packages(files)
    layouts += _installed_copies(root, packages, [*interpreter.site_packages, *elsewhere])
    # Another checkout of this project may be a later one, with the fix in it.
    ours = {package.name for package in packages if package.parent.as_posix() in (*layouts, ".")}
    ours |= {path for path in files if "/" not in path}
    # Of another project that is installed in editable mode, only the code: its folder may hold keys.
    # An environment that came with the repository has no say in what else can be read.
    shipped = any(path.endswith(".pth") and "site-packages" in path for path in files)
    siblings = [
        path
        for folder in elsewhere
        if not (shipped or remote) and _is_project(folder)
        for path in (*folder.glob("*.py"), *(init.parent for init in folder.glob("*/__init__.py")))
        if not root.is_relative_to(path) and not path.is_symlink() and path.name not in ours
    ]
    ignored = [path for path in list_ignored(root) if (root / path).resolve() == root / path]
    linked = [path[:-1] for path in ignored if path.endswith("node_modules/")]
    products: list[str] = []
    for path in filter(_BUILD_PRODUCT.search, ignored):
        found = (root / path).iterdir() if path.endswith("/") else [root / path]
        products += [
            file.relative_to(root).as_posix() for file in found if file.is_file() and not file.is_symlink()
        ]
    return Environment(
        interpreter,
        import_roots=tuple(dict.fromkeys([*own, *layouts, "."])),
        products=tuple(products),
        linked=tuple(linked),
        readable=(*interpreter.readable, *siblings, *(root / path for path in linked)),
    )


def find_interpreter(root: Path, named: str | None) -> Interpreter:
    """The interpreter that was named, else the project's virtual environment, else our own."""
    if named:
        return Interpreter.at(_named_executable(named))
    found = (folder / "bin/python" for folder in _virtual_environments(root.resolve()))
    return next((Interpreter.at(python) for python in found if python.exists()), Interpreter.own())


def _named_executable(named: str) -> Path:
    path = Path(named).expanduser()
    found = shutil.which(path / "bin/python" if path.is_dir() else named if named[0] != "~" else path)
    if not found:
        raise UsageError(f"--python {named}: no such interpreter")
    with open(found, "rb") as stream:
        if stream.read(2) != b"#!":
            return Path(found)
    # A version manager's shim needs the user's home, so it is asked here for the program behind it.
    argv = [found, "-I", "-S", "-c", "import sys; print(sys.executable)"]
    behind = Path(subprocess.run(argv, capture_output=True, text=True, check=False).stdout.strip())
    if not behind.is_file():
        raise UsageError(f"--python {named}: not a Python interpreter")
    return behind


def _virtual_environments(root: Path) -> Iterator[Path]:
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    for folder in (root, *root.parents):
        if folder.is_relative_to(top):
            yield from (config.parent for config in sorted(folder.glob("*/pyvenv.cfg")))
    # Poetry names an environment after a hash of the project's path.
    mark = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(root)).digest()).decode()[:8]
    yield from sorted(user_cache_path("pypoetry").glob(f"virtualenvs/*-{mark}-py*"), reverse=True)
    yield from (Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name))


def _top_packages(files: Collection[str]) -> set[Path]:
    packages = {Path(path).parent for path in files if path.endswith("/__init__.py")}
    return {package for package in packages if packages.isdisjoint(package.parents)}


def _installed_copies(root: Path, packages: Collection[Path], sites: Collection[Path]) -> list[str]:
    """The folders of the project's packages that are also installed, where the copy would run instead."""
    return sorted(
        package.parent.as_posix()
        for package in packages
        if not _NOT_OURS.search(f"{package.parent.as_posix()}/")
        if any((site / package.name).is_dir() for site in sites)
        if _is_project(root / package.parent)
    )


def _is_project(folder: Path) -> bool:
    return any(
        (top / name).exists() for top in (folder, folder.parent) for name in ("pyproject.toml", "setup.py")
    )


def _editable_folders(interpreter: Interpreter) -> Iterator[Path]:
    for site in interpreter.site_packages:
        for file in sorted(site.glob("*.pth")):
            for line in file.read_text(errors="replace").splitlines():
                if line.startswith("/") and os.path.isdir(line):
                    yield Path(line).resolve()
