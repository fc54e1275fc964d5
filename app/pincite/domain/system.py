"""Who is calling. The released API has `Account` here; `pincite.system` finds the real ones."""

from msgspec import Struct


class Account(Struct, frozen=True):
    """A real account has at least one group. One without is only a name in the policy."""

    name: str
    groups: tuple[str, ...] = ()
