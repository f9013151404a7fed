"""Benchmarks: loaders, baselines, statistics and reports."""
