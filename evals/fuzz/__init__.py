"""Fuzzing the parsers: no traceback, no hang, and time in proportion to the input."""
