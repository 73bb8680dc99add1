"""Moving a run out of a workspace, or into one."""
