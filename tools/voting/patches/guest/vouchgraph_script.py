"""Runs a reproducer script and reports how it ended, so that an early exit is not taken for a pass."""

import ast
import json
import os
import runpy
import sys
import traceback


def _last_call(script: str) -> int:
    """The line of a call such as `cli.main()` that ends the script, so that an exit in it skips no check."""
    with open(script, "rb") as stream:
        tree = ast.parse(stream.read())
    last = tree.body[-1] if tree.body else None
    while isinstance(last, ast.If) and not last.orelse:
        last = last.body[-1]
    if not (isinstance(last, ast.Expr) and isinstance(last.value, ast.Call)):
        return -1
    name = getattr(last.value.func, "id", "") or getattr(last.value.func, "attr", "")
    own = [node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    return -1 if name in own or "assert" in name else last.lineno


def main(script: str, report: str) -> None:
    workspace = os.getcwd() + os.sep
    sys.argv = [script]
    sys.path[0] = os.path.dirname(script)
    error, in_project = "", False
    last = _last_call(script)
    with open(report, "w") as stream:
        try:
            runpy.run_path(script, run_name="__main__")
        except BaseException as raised:
            frames = traceback.extract_tb(raised.__traceback__)
            in_project = any(one.filename.startswith(workspace) and one.filename != script for one in frames)
            lines = [one.lineno or 0 for one in frames if one.filename == script]
            if not isinstance(raised, SystemExit) or raised.code or (in_project and lines != [last]):
                error = type(raised).__name__
                traceback.print_exc(limit=-8)
        json.dump([error, in_project], stream)


if __name__ == "__main__":
    main(*sys.argv[1:])
