"""The one way to call a model: `open_model`, then `Model.ask`."""

from .journal import Journal, MemoryJournal
from .model import Model, open_model
from .providers import EMBEDDED
from .reply import Reply, ToolCall

__all__ = ["EMBEDDED", "Journal", "MemoryJournal", "Model", "Reply", "ToolCall", "open_model"]
