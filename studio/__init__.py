"""Holdfast shows whether a language model keeps to its instructions, and where it lets go."""

__version__ = "0.2.0"
