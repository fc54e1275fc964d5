"""How stored pages and cards are cut down to what one user may see, and what a run has been given."""
