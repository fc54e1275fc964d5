"""Changes to the library: adding, removing and holding."""
