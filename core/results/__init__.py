"""One result type per command; every front end renders the same object."""
