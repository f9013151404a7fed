"""The file-finding benchmark, and the training of its ranker."""
