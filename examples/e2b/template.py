"""Builds a template for `--sandbox e2b` in your E2B account: python template.py NAME [PACKAGE ...]"""

import shlex
import sys

from e2b import Template, default_build_logger


def template(packages):
    return (
        Template()
        .from_python_image("3.12")
        .apt_install("bubblewrap")
        .pip_install(["pytest", "mypy", *map(shlex.quote, packages)])
    )


if __name__ == "__main__":
    name, *packages = sys.argv[1:] or ["vouchgraph"]
    Template.build(
        template(packages), name, cpu_count=2, memory_mb=4096, on_build_logs=default_build_logger()
    )
