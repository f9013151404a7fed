"""SWE-bench's issues, checked out, run and scored without Docker."""

from .checkouts import checkout
from .environments import environment
from .instances import Instance, load_instances
from .scoring import Score, score

__all__ = ["Instance", "Score", "checkout", "environment", "load_instances", "score"]
