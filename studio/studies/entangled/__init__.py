"""Instructions that tangle over many turns, after MultiTurnInstruct (Han et al., 2025)."""
