"""The one way to call a model: `open_model`, then `Model.ask`."""

from .journal import Journal, MemoryJournal
from .model import Model, open_model
from .pool import Account, Pool
from .providers import EMBEDDED, EMBEDDED_NOTE
from .reply import Reply, ToolCall

__all__ = [
    "EMBEDDED",
    "EMBEDDED_NOTE",
    "Account",
    "Journal",
    "MemoryJournal",
    "Model",
    "Pool",
    "Reply",
    "ToolCall",
    "open_model",
]
