"""Find the cells that a plan needs, and compute with them."""
