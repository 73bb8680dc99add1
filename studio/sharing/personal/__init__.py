"""Finding what identifies a person or lets someone log in, so that it can be held back."""
