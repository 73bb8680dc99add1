"""Backups, and erasing what was deleted."""
