"""Settings: flags, then `VOUCHGRAPH_*` variables, then the project's `[tool.vouchgraph]`."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .errors import UsageError
from .inputs import read_text

# A repository is not trusted with where code is sent, what that costs, or what runs outside the sandbox.
PROJECT_MAY_SET = frozenset(
    {"strategy", "retriever", "test", "setup", "test_timeout", "checker", "rounds", "law"}
)


class Settings(BaseModel):
    """Every setting; `some_name` is `--some-name`, `VOUCHGRAPH_SOME_NAME` and `some-name` in TOML."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: str | None = None
    thinking: Literal["low", "medium", "high"] | None = None
    model_timeout: float = Field(default=600, gt=0)
    context_tokens: int | None = Field(default=None, ge=1024)
    max_tokens_total: int | None = Field(default=None, gt=0)
    max_cost: float | None = Field(default=None, gt=0)
    price_in: float | None = Field(default=None, ge=0)
    price_out: float | None = Field(default=None, ge=0)

    candidates: int | None = Field(default=None, ge=1, le=64)
    strategy: Literal["explore", "oneshot"] | None = None
    retriever: Literal["default", "bm25", "history", "patchrecall"] = "default"
    rule: str = "default"
    input_strategy: str = "default"
    law: Literal["ua", "kr", "us"] | None = None

    sandbox: str | None = None
    python: str | None = None
    test: str | None = None
    setup: str | None = None
    test_timeout: float = Field(default=300, gt=0)

    checker: str | None = None
    rounds: int = Field(default=3, ge=1, le=10)

    def changed(self, **flags: object) -> "Settings":
        return _validated(self.model_dump(), flags)


def only_settings(values: Mapping[str, object]) -> dict[str, object]:
    """Pick the settings out of a command's arguments."""
    return {name: value for name, value in values.items() if name in Settings.model_fields}


def load_settings(root: Path | None = None, **flags: object) -> Settings:
    """Merge the three sources. A flag that is `None` was not given."""
    variables = {name: os.environ.get(f"VOUCHGRAPH_{name.upper()}") or None for name in Settings.model_fields}
    return _validated(_project_settings(root / "pyproject.toml") if root else {}, variables, flags)


def _validated(*sources: Mapping[str, object]) -> Settings:
    merged = {name: value for source in sources for name, value in source.items() if value is not None}
    try:
        return Settings.model_validate(merged)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]).replace("_", "-")
        raise UsageError(f"setting {name} = {first['input']!r}: {first['msg']}") from error


def _project_settings(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        table = tomllib.loads(read_text(path)).get("tool", {}).get("vouchgraph", {})
        settings = {key.replace("-", "_"): value for key, value in table.items()}
    except (tomllib.TOMLDecodeError, AttributeError) as error:
        raise UsageError(f"cannot read [tool.vouchgraph] in {path}: {error}") from error
    if refused := sorted(settings.keys() - PROJECT_MAY_SET):
        allowed = ", ".join(sorted(PROJECT_MAY_SET)).replace("_", "-")
        raise UsageError(f"[tool.vouchgraph] in {path} cannot set {refused[0]}; it may set {allowed}")
    return settings
