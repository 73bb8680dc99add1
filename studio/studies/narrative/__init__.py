"""Whether a one-sided story wins a model over, after Caught in the Story (arXiv 2609.03407)."""
