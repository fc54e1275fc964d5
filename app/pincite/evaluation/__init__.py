"""Run cases, score them and explain the failures."""
