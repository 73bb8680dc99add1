"""A run's calls and scores as numpy columns."""
