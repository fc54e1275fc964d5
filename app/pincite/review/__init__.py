"""The same checklist put to many documents, every cell cited."""
