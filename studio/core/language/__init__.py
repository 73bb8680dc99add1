"""What can be told of a text, or done to it, without a model."""
