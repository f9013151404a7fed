"""Runs many programs on many calls in a warm sandbox that forks."""

from .host import Batch, Run, run_batches, run_programs

__all__ = ["Batch", "Run", "run_batches", "run_programs"]
