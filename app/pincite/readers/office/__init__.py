"""Word, RTF and PowerPoint files."""
