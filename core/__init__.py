"""Settings, errors and result types."""
