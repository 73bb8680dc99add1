"""The judge: a model that scores what no exact check can, and decides the conditions in scopes."""
