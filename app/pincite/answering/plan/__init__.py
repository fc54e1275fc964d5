"""Understand a question: link what is mechanical, have the model write a typed plan, and validate it."""
