"""The chat model and the embedder, and the files they run from."""
