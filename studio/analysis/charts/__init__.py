"""From a table of scores and a View to a Chart."""
