"""What was concluded, its checks, and its words."""
