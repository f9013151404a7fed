"""Preference pairs: a court's own citation, against the same passage with that citation corrupted."""
