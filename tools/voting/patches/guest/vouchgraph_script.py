"""Runs a reproducer script and reports how it ended, so that an early exit is not taken for a pass."""

import json
import os
import runpy
import sys
import traceback


def main(script: str, report: str) -> None:
    workspace = os.getcwd() + os.sep
    sys.argv = [script]
    sys.path[0] = os.path.dirname(script)
    error, in_project = "", False
    with open(report, "w") as stream:
        try:
            runpy.run_path(script, run_name="__main__")
        except BaseException as raised:
            files = [frame.filename for frame in traceback.extract_tb(raised.__traceback__)]
            in_project = any(file.startswith(workspace) and file != script for file in files)
            if not isinstance(raised, SystemExit) or raised.code or in_project:
                error = type(raised).__name__
                traceback.print_exc(limit=-8)
        json.dump([error, in_project], stream)


if __name__ == "__main__":
    main(*sys.argv[1:])
