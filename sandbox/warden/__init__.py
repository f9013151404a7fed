"""The process that confines and watches a Landlock command.

It starts once for each command, so it imports only light parts of the standard library.
"""
