"""Judging patches: a reproducer, the project's tests and probes, each on the unpatched code too."""
