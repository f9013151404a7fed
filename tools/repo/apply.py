"""The only way to write to a user's tree."""

import pickle
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from ...core.errors import VouchError
from ...core.home import home, project_key
from . import writer


def replace_files(
    root: Path, expected: writer.Files, wanted: writer.Files, modes: Mapping[str, int]
) -> list[str]:
    """Turn each file from `expected` into `wanted`, or refuse whole and name the files that are neither.

    All or none are written even if this process is killed. A file that is already as wanted is left alone, so
    a run that the machine did not survive can be repeated. `modes` gives the permissions of the files that do
    not exist now. Returns the paths that were written.
    """
    order = home("locks") / f"tree-{project_key(root)}", root, dict(expected), dict(wanted), dict(modes)
    # -P: nothing is imported from the user's folder. Not `subprocess.run`, which kills its child on Ctrl-C.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", writer.__name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        output, errors = process.communicate(pickle.dumps(order))
    if process.returncode:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2] or "the writer was killed"
        raise VouchError(f"cannot write to {root}: {cause}; run the command again to finish")
    answer = pickle.loads(output)
    if isinstance(answer, VouchError):
        raise answer
    return answer
