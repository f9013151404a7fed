"""Pairs on disk: JSON Lines in TRL's preference format."""

import codecs
from collections import Counter
from pathlib import Path

from pydantic import Field, ValidationError

from ....core.errors import UsageError
from ....core.results.base import Record
from ....core.results.train import PairsFile

TRAIN, TEST = "train.jsonl", "test.jsonl"


class Pair(Record):
    """TRL reads the first three fields. The others say where the pair came from, and what each side cites."""

    prompt: str = Field(min_length=1)
    chosen: str = Field(min_length=1)
    rejected: str = Field(min_length=1)
    corruption: str = "unnamed"
    decision: str = ""
    date: str = ""
    chosen_provision: str = ""
    rejected_provision: str = ""


def write_pairs(path: Path, pairs: list[Pair]) -> PairsFile:
    draft = path.with_suffix(".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", encoding="utf-8") as stream:
            stream.writelines(pair.model_dump_json() + "\n" for pair in pairs)
        draft.replace(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
    return PairsFile(
        path=str(path),
        decisions=len({pair.decision for pair in pairs}),
        pairs=len(pairs),
        corruptions=dict(sorted(Counter(pair.corruption for pair in pairs).items())),
    )


def read_pairs(path: Path) -> list[Pair]:
    try:
        with path.open("rb") as stream:
            return [_pair(line, f"{path}:{at}") for at, line in enumerate(stream, 1) if line.strip()]
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}; `law pairs` writes it") from error


def _pair(line: bytes, where: str) -> Pair:
    try:
        if b"\0" in line:
            raise UsageError(f"{where} is UTF-16 or binary; save it as UTF-8")
        return Pair.model_validate_json(line.removeprefix(codecs.BOM_UTF8).decode())
    except UnicodeDecodeError as error:
        raise UsageError(f"{where} is not UTF-8; save it as UTF-8") from error
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(": ".join([where, *map(str, fault["loc"]), fault["msg"]])) from error
