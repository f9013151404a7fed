"""`python -m vouchgraph.apps.cli`, for a caller whose PATH lacks the command."""

from .main import main

main()
