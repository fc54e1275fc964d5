"""The Windows installer. It lies in the bundle's own Python, where there is only the standard library."""


class SetupError(Exception):
    """The message says why, and what to do."""
