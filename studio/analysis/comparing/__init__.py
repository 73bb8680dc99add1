"""Setting one setup or run against another."""
