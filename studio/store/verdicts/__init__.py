"""Scores, and which of them are in force."""
