"""A Python interpreter and the folders that it needs to read, found without running a project's code."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

# Only the parts of an installation: a prefix such as ~/.local holds much else.
_PARTS = ("bin", "lib", "lib64", "share/zoneinfo", "pyvenv.cfg")


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    readable: tuple[Path, ...]

    @classmethod
    def at(cls, executable: Path) -> "Interpreter":
        """Describe the interpreter at `executable`, following a virtual environment to its base.

        A repository can ship a virtual environment, so neither its links nor its `home` are trusted:
        they make nothing readable but the parts of a real Python installation.
        """
        executable = Path(os.path.abspath(executable))
        prefix, program = executable.parent.parent, _real(executable)
        config = prefix / "pyvenv.cfg"
        bases = [prefix, program.parent.parent, *_homes(config)]
        prefixes = [prefix] if config.is_file() else []
        prefixes += [base for base in bases if _is_installation(base)]
        parts = [part for folder in prefixes for part in _parts(folder)]
        # The sandbox repeats the links on the way to a readable path, such as one in ~/.local/bin.
        if program.is_file() and program.parent in map(_real, parts):
            parts.append(executable)
        return cls(executable, tuple(dict.fromkeys(parts)))

    @classmethod
    def own(cls) -> "Interpreter":
        """The interpreter that vouchgraph runs on."""
        return cls.at(Path(sys.executable))

    @property
    def site_packages(self) -> list[Path]:
        prefix = self.executable.parent.parent
        found = prefix.glob("lib/py*3*/site-packages")
        return sorted(site for site in found if _real(site).is_relative_to(_real(prefix)))


def is_part_of_python(path: Path) -> bool:
    """Whether this is one of the folders that `Interpreter.readable` lists."""
    prefixes = [path.parents[part.count("/")] for part in _PARTS if path.match(part)]
    return any((prefix / "pyvenv.cfg").is_file() or _is_installation(prefix) for prefix in prefixes)


def _is_installation(prefix: Path) -> bool:
    return any(prefix.glob("lib*/py*3*/os.py")) or (prefix / "Lib/os.py").is_file()


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def _homes(config: Path) -> list[Path]:
    lines = config.read_text(errors="replace").splitlines() if config.is_file() else []
    pairs = (line.partition("=") for line in lines)
    homes = (Path(value.strip()) for key, _, value in pairs if key.strip() == "home")
    return [home.parent for home in homes if home.is_absolute() and os.path.isdir(home)]


def _parts(prefix: Path) -> list[Path]:
    """The parts that exist, less any link that leads elsewhere than to another part."""
    genuine = {_real(prefix) / name for name in _PARTS}
    return [part for name in _PARTS if _real(part := prefix / name) in genuine and part.exists()]
