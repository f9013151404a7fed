"""A Python interpreter and the folders that it needs to read, found without running a project's code."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    readable: tuple[Path, ...]

    @classmethod
    def at(cls, executable: Path) -> "Interpreter":
        """Describe the interpreter at `executable`, following a virtual environment to its base."""
        executable = Path(os.path.abspath(executable))
        links = [executable]
        while links[-1].is_symlink() and len(links) < 16:
            links.append(Path(os.path.abspath(links[-1].parent / links[-1].readlink())))
        prefixes = [link.parent.parent for link in links]
        config = prefixes[0] / "pyvenv.cfg"
        for line in config.read_text(errors="replace").splitlines() if config.is_file() else []:
            key, _, value = line.partition("=")
            if key.strip() == "home":
                prefixes.append(Path(value.strip()).parent)
        # Only the parts of an installation: a prefix such as ~/.local holds much else.
        parts = [
            folder / part
            for prefix in prefixes
            if any(prefix.glob("lib*/py*3*"))
            for folder in (prefix, prefix.resolve())
            for part in ("bin", "lib", "lib64", "pyvenv.cfg")
        ]
        return cls(executable, tuple(part for part in dict.fromkeys(parts) if part.exists()))

    @classmethod
    def own(cls) -> "Interpreter":
        """The interpreter that vouchgraph runs on."""
        return cls.at(Path(sys.executable))

    @property
    def site_packages(self) -> list[Path]:
        return sorted(self.executable.parent.parent.glob("lib/py*3*/site-packages"))
