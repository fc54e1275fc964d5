"""Investigate: one loop of typed moves over the gate's tools, and the rule that ends it."""
