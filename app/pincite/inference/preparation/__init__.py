"""Puts models into the model folder. Nothing outside this package uses the network."""
