"""From words with positions to lines, paragraphs and tables."""
