"""The chat model on a llama.cpp server on this machine."""
