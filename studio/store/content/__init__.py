"""Datasets, with their conversations and rules."""
