"""Writing the customers who will try a prompt, with a model or from templates."""
