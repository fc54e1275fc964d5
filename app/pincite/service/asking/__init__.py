"""Questions: asking, following up, batches, evaluation and feedback."""
