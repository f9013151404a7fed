"""Source that the labeller runs inside the sandbox."""
