"""Runs at the start of each Python process in a workspace."""

import os
import sys


def _follow_the_workspace(original: str, workspace: str) -> None:
    """setuptools' editable finders hold the paths of the user's own tree."""
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping: "dict[str, str]" = getattr(module, "MAPPING", {})
            for package, path in list(mapping.items()):
                real = os.path.realpath(path)
                if real.startswith(original + os.sep):
                    mapping[package] = workspace + real[len(original) :]


if "VOUCHGRAPH_WORKSPACE" in os.environ:
    _follow_the_workspace(os.environ["VOUCHGRAPH_ORIGINAL"], os.environ["VOUCHGRAPH_WORKSPACE"])
if "VOUCHGRAPH_STARTUP" in os.environ:
    __import__(os.environ["VOUCHGRAPH_STARTUP"])
