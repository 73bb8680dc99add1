"""Files, folders and addresses outside the workspace."""
