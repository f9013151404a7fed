"""What `doctor` finds."""

from .base import Check, Record


class DoctorResult(Record):
    """`ready` says that `fix` can run: no check has `failed`. One that is `short` is optional here.

    `sandbox` and `model` are the ones that `fix` would use. `keys` says of each variable that the model's
    provider reads whether it is set.
    """

    ready: bool
    sandbox: str | None
    model: str
    keys: dict[str, bool]
    checks: list[Check]
