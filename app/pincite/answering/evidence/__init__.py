"""What the gate has released for a question, and the figures in it."""
