"""Selecting from tables of scores, and joining them."""
