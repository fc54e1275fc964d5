"""Check each figure of a draft against the library."""
