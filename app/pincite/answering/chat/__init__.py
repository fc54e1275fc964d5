"""Everything that the model is asked."""
