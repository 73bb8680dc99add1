"""Runs, and the calls that were made for them."""
