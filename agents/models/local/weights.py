"""A model's files: fetched, and converted once."""

import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from filelock import FileLock

from ....core.errors import ProviderError, UsageError
from ....core.home import home
from ..faults import describe
from ..providers import Progress

DESCRIPTION = "description"
_DESCRIPTION_FILES = [
    "config.json",
    "generation_config.json",
    "tokenizer*",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
    "vocab.json",
    "merges.txt",
]
# Pickled weights can run code, so only safetensors are taken.
_WEIGHT_FILES = ["model*.safetensors", "model.safetensors.index.json"]
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def converted(name: str, progress: Progress) -> Path:
    """Return the folder of the int8 model, with its tokenizer and configuration under `DESCRIPTION`.

    `name` is a folder or a Hugging Face id. Once the folder is there, this uses no network.
    """
    source = _folder(name)
    target = home("models", "int8") / (_fingerprint(source) if source else name.replace("/", "--"))
    if target.is_dir():
        return target
    progress(f"preparing {name}, which is done once")
    with FileLock(f"{target}.lock"):
        if not target.is_dir():
            _convert(source or _download(name, progress), target, progress)
    return target


def _folder(name: str) -> Path | None:
    # A folder of the repository at hand must not stand in for a model of the same name.
    if _HUB_ID.fullmatch(name):
        return None
    folder = Path(name).expanduser().resolve()
    if not (folder / "config.json").is_file():
        raise UsageError(f"local:{name} is neither a Hugging Face OWNER/NAME nor a folder with a config.json")
    return folder


def _files(folder: Path, patterns: list[str]) -> list[Path]:
    return sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())


def _fingerprint(folder: Path) -> str:
    files = _files(folder, _DESCRIPTION_FILES + _WEIGHT_FILES)
    state = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return "folder-" + hashlib.sha256(ascii(state).encode()).hexdigest()[:16]


def _download(name: str, progress: Progress) -> Path:
    import huggingface_hub
    from huggingface_hub.errors import RepositoryNotFoundError
    from tqdm import tqdm

    shown = 0

    class Bar(tqdm):  # pyright: ignore[reportMissingTypeArgument]
        """Reports the bytes through `progress` in place of drawing them."""

        def __init__(self, *args: Any, **options: Any) -> None:
            options |= {"file": io.StringIO(), "disable": False, "mininterval": 2}
            options.pop("name", None)
            super().__init__(*args, **options)  # pyright: ignore[reportUnknownMemberType]

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            nonlocal shown
            # The hub keeps several bars for the same bytes, and redraws each many times.
            if self.unit == "B" and (megabytes := round(self.n / 1e6)) > shown:
                shown = megabytes
                progress(f"downloading {name}: {shown:,} of {(self.total or 0) / 1e6:,.0f} MB")

    hub: Any = huggingface_hub
    try:
        patterns = _DESCRIPTION_FILES + _WEIGHT_FILES
        return Path(hub.snapshot_download(name, allow_patterns=patterns, tqdm_class=Bar))
    except RepositoryNotFoundError:
        raise UsageError(
            f"Hugging Face has no public model {name}; set HF_TOKEN for a gated one, "
            f"or write local:./{name} for a folder"
        ) from None
    except Exception as error:
        raise ProviderError(f"cannot download {name}: {describe(error)}") from None


def _convert(source: Path, target: Path, progress: Progress) -> None:
    if not _files(source, _WEIGHT_FILES):
        raise UsageError(f"{source} has no model.safetensors")
    partial = target.with_name(f"{target.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    progress("converting the model to int8")
    started = time.monotonic()
    # In a process of its own, whose memory goes back to the system and whose output stays off ours.
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.convert", source, partial],
            env=os.environ | {"HF_HUB_OFFLINE": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode < 0:
            raise ProviderError(
                f"converting {source} was ended by signal {-done.returncode}; is memory short?"
            )
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2][:300]
            raise ProviderError(f"cannot convert {source}: {cause}")
        (partial / DESCRIPTION).mkdir()
        for path in _files(source, _DESCRIPTION_FILES):
            shutil.copyfile(path, partial / DESCRIPTION / path.name)
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    progress(f"converted in {time.monotonic() - started:.0f} s")
