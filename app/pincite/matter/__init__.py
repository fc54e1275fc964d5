"""A matter as a lawyer reads it: contracts as amended, their dates, drafts and correspondence. No model is used."""
