"""The web page: sessions, their evidence, and the review pool."""
