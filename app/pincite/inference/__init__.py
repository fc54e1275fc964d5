"""The chat model, the embedder and the trained models, and the files they run from."""
