"""Values as text that a person can read, and that is equal exactly when the behaviour is."""

import collections.abc
import enum
import hashlib
import io
import itertools
import re
import types
from typing import Any, Dict, Iterable, List, Set, cast

MAX_TEXT = 2000
MAX_ITEMS = 100000
DIGITS = 12

_ADDRESS = re.compile(r"(?: at)? 0x[0-9a-fA-F]{8,}(?=[>,;])")
_BUILT_IN: List[Any] = [int, float, complex, str, bytes, list, tuple, dict, set, frozenset]
_NAMED = (type, types.FunctionType, types.BuiltinFunctionType, types.MethodType)


def bounded(text: str) -> str:
    """Shorten a long text to its start and a digest of the whole."""
    if len(text) <= MAX_TEXT:
        return text
    digest = hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()[:20]
    return "{} ... ({} characters, {})".format(text[: MAX_TEXT - 100], len(text), digest)


def canonical(value: Any) -> str:
    """Return a literal where there is one; other types read `Name(content)`. Consumes an iterator."""
    return _text(value, set())


def _text(value: Any, within: Set[int]) -> str:
    kind = cast(Any, type(value))
    if kind is int:
        # Decimal conversion takes quadratic time, and Python refuses it for long numbers.
        return repr(value) if value.bit_length() < 10000 else hex(value)
    if kind is str or kind is bool or kind is bytes or value is None:
        return repr(value)
    if kind is float:
        return repr(_rounded(value))
    if kind is complex:
        return repr(complex(_rounded(value.real), _rounded(value.imag)))
    if id(value) in within:
        return "<cycle>"
    within.add(id(value))
    text = _container(value, kind, within) if kind in _BUILT_IN else _object(value, kind, within)
    within.remove(id(value))
    return text


def _rounded(number: float) -> float:
    return float("%.*g" % (DIGITS, number)) + 0.0


def _container(value: Any, kind: Any, within: Set[int]) -> str:
    if kind is dict:
        pairs = [_text(key, within) + ": " + _text(item, within) for key, item in value.items()]
        return "{" + ", ".join(sorted(pairs)) + "}"
    items = [_text(item, within) for item in value]
    if kind is list:
        return "[" + ", ".join(items) + "]"
    if kind is tuple:
        return "(" + ", ".join(items) + (",)" if len(items) == 1 else ")")
    text = "{" + ", ".join(sorted(items)) + "}" if items else "set()"
    return text if kind is set else "frozenset(" + text + ")"


def _object(value: Any, kind: Any, within: Set[int]) -> str:
    def named(content: Any, name: str = kind.__name__) -> str:
        return name + "(" + _text(content, within) + ")"

    if issubclass(kind, enum.Enum):
        return repr(value)
    if issubclass(kind, _NAMED):
        return "<{} {}>".format(kind.__name__, value.__qualname__)
    if issubclass(kind, BaseException):
        return named(list(value.args), "exception " + kind.__name__)
    if issubclass(kind, collections.OrderedDict):
        return named(list(value.items()))
    for base in _BUILT_IN:
        if issubclass(kind, base):
            return named(str.__str__(value) if base is str else base(value))
    if issubclass(kind, (io.StringIO, io.BytesIO)):
        return named(value.getvalue())
    if issubclass(kind, collections.abc.Iterator):
        items: Iterable[Any] = itertools.islice(value, MAX_ITEMS)
        return named(list(items), "iterator")
    if issubclass(kind, (collections.deque, collections.abc.MappingView)):
        return named(list(value))
    # Arrays and tables leave the middle out of their own repr.
    package = str(kind.__module__).partition(".")[0]
    if package == "numpy" and hasattr(value, "tolist"):
        return named(value.tolist())
    if package == "pandas" and hasattr(value, "to_csv"):
        return named(value.to_csv())
    shown = repr(value)
    if kind.__repr__ is object.__repr__ or _ADDRESS.search(shown):
        state = _state(value, kind)
        fields = ", ".join(sorted("{}={}".format(key, _text(state[key], within)) for key in state))
        return kind.__name__ + "(" + fields + ")" if state else _ADDRESS.sub("", shown)
    return shown


def _state(value: Any, kind: Any) -> Dict[str, Any]:
    state = dict(getattr(value, "__dict__", {}))
    for owner in kind.__mro__:
        for name, slot in cast(Dict[str, Any], vars(owner)).items():
            if isinstance(slot, types.MemberDescriptorType) and name[:2] != "__" and hasattr(value, name):
                state[name] = getattr(value, name)
    return state
