"""Many issues or questions as one job. Each item is a session, whose id follows from the item."""

from .run import run_batch

__all__ = ["run_batch"]
