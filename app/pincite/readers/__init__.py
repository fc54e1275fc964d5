"""Turn a file into pages, an outline, tables and a card."""
