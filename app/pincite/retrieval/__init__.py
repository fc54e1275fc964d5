"""Pure ranking: which documents a question means, and which passages answer it."""
