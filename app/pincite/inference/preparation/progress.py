"""How slow steps report on themselves."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the step's name, the bytes done and the bytes in all."""


def ignore_progress(step: str, done: int, total: int) -> None:
    """Report to nobody."""
