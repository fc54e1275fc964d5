"""Frozen types and pure helpers that every layer shares."""
