"""PDF files: their words, what is hidden or drawn over them, and pictures of their pages."""
