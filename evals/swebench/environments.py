"""Old interpreters with a repository's dependencies, built once. The repository itself is not installed."""

import hashlib
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from ...core.errors import UsageError, VouchError
from ...core.home import home
from .instances import Base
from .recipes import RECIPES


def environment(instance: Base) -> Path:
    """Return the interpreter for `instance`. The first call for a version of Python uses the network."""
    recipe = RECIPES[instance.repo]
    version, packages = recipe.python(instance.version), recipe.packages(instance.version)
    mark = hashlib.sha256(" ".join(packages).encode()).hexdigest()[:8]
    prefix = home("swebench", "environments") / f"{instance.repo.rpartition('/')[2]}-{version}-{mark}"
    python = prefix / "bin/python"
    # A conda environment cannot be moved, so a file says that it is whole.
    ready = prefix / "ready"
    with FileLock(f"{prefix}.lock"):
        if not ready.exists():
            if not shutil.which("micromamba"):
                raise UsageError(f"{instance.instance_id} needs Python {version}; put micromamba on PATH")
            shutil.rmtree(prefix, ignore_errors=True)
            where = ["--root-prefix", home("swebench", "micromamba"), "--prefix", prefix]
            channel = ["--override-channels", "--channel", "conda-forge"]
            _run("micromamba", "create", "--yes", "--quiet", *where, *channel, f"python={version}", "pip")
            wheels = ["--quiet", "--only-binary=:all:", *packages]
            _run(python, "-I", "-m", "pip", "install", *wheels)
            ready.touch()
    return python


def _run(*argv: str | Path) -> None:
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise VouchError(f"cannot build an environment: {argv[0]} says: {done.stderr.strip()[-1000:]}")
