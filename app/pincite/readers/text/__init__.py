"""Plain text, HTML and Markdown."""
