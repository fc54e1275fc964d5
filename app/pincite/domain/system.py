"""Who is calling, and where. The released API has `Account` here; `pincite.system` finds the real ones."""

from msgspec import Struct


class Account(Struct, frozen=True):
    """A real account has at least one group. One without is only a name in the policy."""

    name: str
    groups: tuple[str, ...] = ()


class Site(Struct, frozen=True):
    """What a user should know of the installation before asking. It holds nothing from a document."""

    notices: list[str]
    model_server: str
    """The server that answers in place of the built-in model, if there is one."""
