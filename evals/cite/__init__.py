"""The benchmarks of citation checking."""
