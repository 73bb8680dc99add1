"""Looking for the conversation that breaks a rule, and cutting one down to what matters."""
