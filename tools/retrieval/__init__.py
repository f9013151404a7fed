"""Which files an issue is about, found without a model."""
