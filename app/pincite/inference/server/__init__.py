"""The chat model on a server on this machine."""
