"""Benchmarks of type checking: reading errors, telling new from old, and speed."""
