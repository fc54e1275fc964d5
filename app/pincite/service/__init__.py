"""The one API that the front ends use."""
