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


def _add_roots(roots: "list[str]") -> None:
    """As an install would: behind the standard library, which a src/email.py must not shadow."""
    sites = [place for place, path in enumerate(sys.path) if path.endswith("-packages")] + [len(sys.path)]
    sys.path[sites[0] : sites[0]] = roots


if os.environ.get("VOUCHGRAPH_ROOTS"):
    _add_roots(os.environ["VOUCHGRAPH_ROOTS"].split(os.pathsep))
if "VOUCHGRAPH_WORKSPACE" in os.environ:
    _follow_the_workspace(os.environ["VOUCHGRAPH_ORIGINAL"], os.environ["VOUCHGRAPH_WORKSPACE"])
if "VOUCHGRAPH_STARTUP" in os.environ:
    __import__(os.environ["VOUCHGRAPH_STARTUP"])
