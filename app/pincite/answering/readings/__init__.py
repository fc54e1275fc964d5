"""Readings: typed programs over what the gate has released, and how each is run and worded."""
