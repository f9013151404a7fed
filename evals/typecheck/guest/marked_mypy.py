"""Runs the uncompiled mypy beside this file, and appends to each mismatch the two types that it compared."""

from typing import Any

import mypy.main
from mypy import errors, messages

compared: list[str] = []
original_format, original_report = messages.format_type_distinctly, errors.Errors.report


def formatting(*types: Any, **options: Any) -> tuple[str, ...]:
    """mypy spells both sides of a mismatch in this one call, the actual type first."""
    spelled = original_format(*types, **options)
    compared[:] = [
        text if options.get("bare") else text.removeprefix('"').removesuffix('"') for text in spelled
    ]
    return spelled


def reporting(
    self: errors.Errors, line: int, column: int | None, message: str, *args: Any, **options: Any
) -> Any:
    # The two sides of a comparison, or a union and its item, are not expected and actual.
    related = not message.startswith(("Non-overlapping", "Item "))
    if related and len(compared) == 2 and all(text in message for text in compared):
        message += " ⟦A{}⟧ ⟦E{}⟧".format(*compared)
    compared.clear()
    return original_report(self, line, column, message, *args, **options)


if __name__ == "__main__":
    import sys

    for name, module in list(sys.modules.items()):
        if name.startswith("mypy.") and "format_type_distinctly" in vars(module):
            vars(module)["format_type_distinctly"] = formatting
    errors.Errors.report = reporting
    mypy.main.main()
