"""Proposers. Each offers readings of a question, with the chance that a trained model gives them."""
