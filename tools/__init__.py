"""Engines that need no model."""
