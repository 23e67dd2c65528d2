"""Semilink beside its fastest peers. `python -m benchmarks --help` says how to run it."""
