"""Measuring systems: automatic figures, building a benchmark, and blind studies with people."""
