"""One module per node; the only code that talks to a model."""
