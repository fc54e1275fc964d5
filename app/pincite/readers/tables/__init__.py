"""What tables share, whichever format they came from."""
