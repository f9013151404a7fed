"""A problem's hidden inputs, with the types that JSON lost."""

from typing import Any, cast

from .data import Problem

# For each argument, the depths at which a list is a tuple; the last entry holds for further arguments.
_TUPLES = {
    ("0",): "2 116 132 143 222 261 273 394 399 421 424 429 470 560 579 596 616 630 726 740 744 809",
    ("1",): "63 64 70 94 120 237 272 299 400 409 417 438 473 614 780",
    ("1", ""): "75 413 444 722 753",
    ("", "0"): "106 750",
    ("0", ""): "250 307 405 446 617 720 763 808",
    ("01",): "259 278 401 445",
    ("0123456789",): "580 615 791",
}
_DEPTHS = {f"Mbpp/{number}": depths for depths, numbers in _TUPLES.items() for number in numbers.split()}


def hidden_inputs(problem: Problem) -> list[list[list[Any]]]:
    """Return the base inputs and the plus inputs."""
    return [
        [_restore(problem.id, row) for row in problem.hidden[key]] for key in ("base_input", "plus_input")
    ]


def _restore(task: str, arguments: list[Any]) -> list[Any]:
    if task == "Mbpp/115":
        return [
            [
                set[Any](item) if item and cast(Any, type(item)) is list else dict[Any, Any]()
                for item in arguments[0]
            ]
        ]
    if task == "Mbpp/124":
        return [float(arguments[0]), complex(arguments[1])]
    if task == "Mbpp/252":
        return [complex(arguments[0])]
    if depths := _DEPTHS.get(task):
        return [_tupled(value, depths[min(n, len(depths) - 1)], 0) for n, value in enumerate(arguments)]
    return arguments


def _tupled(value: Any, depths: str, depth: int) -> Any:
    kind = cast(Any, type(value))
    if kind is dict:
        return {key: _tupled(item, depths, depth + 1) for key, item in value.items()}
    if kind is list:
        items = [_tupled(item, depths, depth + 1) for item in value]
        return tuple(items) if str(depth) in depths else items
    return value
