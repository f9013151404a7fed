"""vouchgraph from Python: a function for each command, which returns what `--json` prints.

Each function imports its engine when it is called, so that importing this costs next to nothing.
"""

from ...core.errors import UsageError, VouchError
from .checks import WORKING_TREE, cite, locate, typecheck, vote
from .given import Text
from .law import law_import, law_pairs, law_stats, law_sync, law_train
from .runs import ask, batch, fix, repair, solve
from .stored import apply, cancel, resume, review, sessions, show, undo
from .upkeep import (
    doctor,
    history_forget,
    history_import,
    history_list,
    mcp_install,
    prune,
)

__all__ = [
    "WORKING_TREE",
    "Text",
    "UsageError",
    "VouchError",
    "apply",
    "ask",
    "batch",
    "cancel",
    "cite",
    "doctor",
    "fix",
    "history_forget",
    "history_import",
    "history_list",
    "law_import",
    "law_pairs",
    "law_stats",
    "law_sync",
    "law_train",
    "locate",
    "mcp_install",
    "prune",
    "repair",
    "resume",
    "review",
    "sessions",
    "show",
    "solve",
    "typecheck",
    "undo",
    "vote",
]
