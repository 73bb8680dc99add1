"""How many rules a model can keep at once, after Curse of Instructions (Harada et al.)."""
