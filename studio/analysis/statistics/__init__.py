"""Intervals, tests and agreement, over plain arrays."""
