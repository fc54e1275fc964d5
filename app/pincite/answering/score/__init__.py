"""Features, the trained models that weigh them, and the confidence that decides."""
