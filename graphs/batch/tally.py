"""What has come of a batch's items so far, and its file of predictions."""

import json
import time
from collections import Counter
from pathlib import Path

from ...core.errors import UsageError, VouchError
from ...core.results.base import Usage
from ...core.results.batch import BatchItem
from ..store import UNFINISHED, Session

_WRITE_SECONDS = 2


class Tally:
    """The file is only ever a copy of the stored results, replaced whole, so no item is in it twice."""

    def __init__(self, items: list[BatchItem], model: str, output: Path) -> None:
        self.items = {item.line: item for item in sorted(items, key=lambda item: item.line)}
        self._model = model
        self._output = output
        self._predictions: dict[int, str] = {}
        self._usages: dict[int, Usage] = {}
        self._written = time.monotonic()

    def record(self, line: int, session: Session, failure: str | None = None) -> BatchItem:
        """Take over what the store says of an item, or else the `failure` that kept it from starting."""
        result = session.result() if session.exists() else None
        update: dict[str, object] = {"status": "refused", "reason": failure}
        if result:
            reason = failure if failure and result.status in UNFINISHED else result.reason
            update = result.model_dump(include={"session", "status", "verdict"}) | {"reason": reason}
            self._usages[line] = result.usage
        item = self.items[line] = self.items[line].model_copy(update=update)
        offered = result if result and result.status != "rejected" else None
        prediction = {
            "instance_id": item.id,
            "model_name_or_path": self._model,
            "model_patch": (offered and offered.patch) or "",
            **(offered.model_dump(include={"code", "answer"}, exclude_none=True) if offered else {}),
            **item.model_dump(include={"verdict", "status", "reason", "session"}),
        }
        self._predictions[line] = json.dumps(prediction) + "\n"
        return item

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
    return item.verdict or item.status


def check_output(output: Path, source: Path) -> None:
    if output == source.resolve():
        raise UsageError(f"--output {output} is the batch file itself")
    if output.exists() and not output.is_file():
        raise UsageError(f"--output {output} is not a file")
