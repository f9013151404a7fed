"""Runs many programs on many calls in a warm sandbox that forks."""

from .host import CORES, Batch, Run, run_batches, run_programs

__all__ = ["CORES", "Batch", "Run", "run_batches", "run_programs"]
