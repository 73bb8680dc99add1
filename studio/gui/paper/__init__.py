"""Setting a report on paper."""
