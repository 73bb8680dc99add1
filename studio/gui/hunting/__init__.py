"""Hunting for breaks, and shrinking one."""
