"""The only way to a document: decide, record, fetch, redact, record."""
