"""Independent tasks in one prompt or one by one, after MTI Bench."""
