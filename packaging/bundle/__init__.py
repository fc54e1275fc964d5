"""Builds the offline bundle. `build_bundle.py` is the entry point."""
