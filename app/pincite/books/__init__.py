"""Jobs on the firm's own books, which need no model."""
