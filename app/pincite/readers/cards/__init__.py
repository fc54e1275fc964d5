"""Who and what a document is about."""
