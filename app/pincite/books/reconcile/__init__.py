"""Match two lists, and keep what people decide about the matches."""
