"""What has come of a batch's items so far, and its file of predictions."""

import json
import time
from collections import Counter
from pathlib import Path

from ...core.errors import UsageError, VouchError
from ...core.results.base import Usage
from ...core.results.batch import BatchItem
from ...core.results.session import SessionResult
from ..store import UNFINISHED, Session

_WRITE_SECONDS = 2


class Tally:
    """The file is only ever a copy of the stored results, replaced whole, so no item is in it twice."""

    def __init__(
        self, batch: str, items: list[BatchItem], refused: list[BatchItem], model: str, output: Path
    ) -> None:
        self.items = {item.line: item for item in sorted([*items, *refused], key=lambda item: item.line)}
        self._batch = batch
        self._model = model
        self._output = output
        self._predictions: dict[int, str] = {}
        self._usages: dict[int, Usage] = {}
        self._written = time.monotonic()
        # An item without a patch has its line too, or a score over the file would rise with each one.
        for item in {item.id: item for item in [*refused, *items]}.values():
            self._predict(item, None)

    def record(
        self, line: int, session: Session, failure: str | None = None, *, stale: bool = False
    ) -> BatchItem:
        """Take over what the store says of an item, or else the `failure` that kept it from starting."""
        result = session.result() if session.exists() else None
        update: dict[str, object] = {"status": "refused", "reason": failure}
        if result:
            reason = failure if failure and result.status in UNFINISHED else result.reason
            update = result.model_dump(include={"session", "status", "verdict"})
            update |= {"reason": reason, "stale": stale or self.items[line].stale}
            self._usages[line] = result.usage
        item = self.items[line] = self.items[line].model_copy(update=update)
        self._predict(item, result if result and result.status != "rejected" else None)
        return item

    def _predict(self, item: BatchItem, offered: SessionResult | None) -> None:
        prediction = {
            "instance_id": item.id,
            "model_name_or_path": self._model,
            "model_patch": (offered and offered.patch) or "",
            **(offered.model_dump(include={"code", "answer"}, exclude_none=True) if offered else {}),
            **item.model_dump(exclude={"id", "line"}),
            "batch": self._batch,
        }
        self._predictions[item.line] = json.dumps(prediction) + "\n"

    def counts(self) -> dict[str, int]:
        return dict(Counter(standing(item) for item in self.items.values()))

    def usage(self) -> Usage:
        usages = self._usages.values()
        names = ("calls", "input_tokens", "output_tokens", "total_tokens")
        totals = {name: sum(getattr(usage, name) for usage in usages) for name in names}
        costs = [usage.cost for usage in usages if usage.cost is not None]
        return Usage.model_validate({"model": self._model, "cost": sum(costs) if costs else None, **totals})

    def write_now_and_then(self) -> None:
        if time.monotonic() - self._written > _WRITE_SECONDS:
            self.write()

    def write(self, error: type[VouchError] = VouchError) -> None:
        draft = self._output.with_name(f".{self._output.name}.{Session.new().id}")
        try:
            try:
                draft.write_text("".join(text for _, text in sorted(self._predictions.items())))
                draft.replace(self._output)
            finally:
                draft.unlink(missing_ok=True)
        except OSError as cause:
            raise error(f"cannot write {self._output}: {cause.strerror}") from cause
        self._written = time.monotonic()


def standing(item: BatchItem) -> str:
    return "stale" if item.stale and item.verdict else item.verdict or item.status


def check_output(output: Path, batch: str) -> None:
    """Replace only a file that this batch wrote, and that it can write again."""
    if not output.exists():
        return
    if not output.is_file():
        raise UsageError(f"--output {output} is not a file")
    try:
        with output.open("rb") as stream:
            for row in map(json.loads, stream):
                if row["batch"] != batch or (row["session"] and not Session(row["session"]).exists()):
                    raise ValueError(row)
    except OSError as error:
        raise UsageError(f"cannot read {output}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise UsageError(
            f"{output} holds what this batch could not write again; move it, or name another"
        ) from error
