"""The figures in tables and sentences, with their periods and units, and formulas over them. No question is read."""
