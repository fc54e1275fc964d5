"""A home's policy.csv, as it stands at this moment."""

from collections.abc import Collection, Mapping
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pincite.domain.errors import PolicyError
from pincite.domain.rights import TEXT_CLASSES
from pincite.domain.system import Account
from pincite.policy.copies import Denies, Followed
from pincite.policy.parsing import PolicyText
from pincite.policy.rights import Rights
from pincite.policy.rules import ADMIN, Membership, Statement
from pincite.policy.targets import fold
from pincite.system import host
from pincite.system.files import file_lock, write_atomically

__all__ = ["Policy", "Rights", "Version"]

_FIRST_POLICY = """\
# Nothing is allowed unless a line allows it, and a deny always wins.
# The role admin is allowed every action; a deny still binds it.
#
#   g, MEMBER, ROLE                        g, alice, legal
#   p, WHO, DOCUMENTS, ACTION, EFFECT      p, legal, contracts/**, *, allow

"""


class Version(Struct, frozen=True):
    """The policy as read at one moment."""

    data: bytes
    sha256: str
    statements: tuple[Statement, ...]
    rights_by_account: dict[tuple[Account, bool], Rights]
    denies: Denies
    followed: Followed = {}
    aliases: Mapping[str, str] = {}

    def rights(self, account: Account, *, for_agent: bool = False) -> Rights:
        if (key := (account, for_agent)) not in self.rights_by_account:
            self.rights_by_account[key] = Rights(
                account, self.statements, self.sha256, self.followed, self.aliases, for_agent=for_agent
            )
        return self.rights_by_account[key]

    def following(self, followed: Followed, aliases: Mapping[str, str]) -> "Version":
        """This policy over a library in which these denies follow content, and these documents have a second name."""
        if (followed, aliases) == (self.followed, self.aliases):
            return self
        return replace(self, followed=followed, aliases=aliases, rights_by_account={})


class Policy:
    def __init__(self, home: Path, site_classes: Collection[str] | None = None) -> None:
        """Given the site's own classes of text, a rule that names an unknown class is refused with its line."""
        self.path = home / "policy.csv"
        self.lock_path = home / ".policy.lock"
        self.classes = None if site_classes is None else TEXT_CLASSES | {fold(name) for name in site_classes}
        self._version: Version | None = None

    @classmethod
    def create(cls, home: Path, owner: str) -> "Policy":
        """Make `owner` the administrator of a new home. In any other, deleting the policy must not crown the caller."""
        policy = cls(home)
        founded = home / ".policy.created"
        try:
            if not founded.exists():
                host.make_private_folder(home)
                with file_lock(policy.lock_path):
                    if not (founded.exists() or policy.path.exists() or any(home.glob("trace/*.jsonl"))):
                        first = Membership(f"user:{owner}" if fold(owner) == ADMIN else owner, ADMIN)
                        write_atomically(policy.path, f"{_FIRST_POLICY}{first}\n".encode())
                    write_atomically(founded, b"")
        except OSError as error:
            raise PolicyError(f"Cannot create {policy.path}: {error.strerror}.") from error
        return policy

    def rights(self, account: Account) -> Rights:
        return self.current().rights(account)

    def current(self) -> Version:
        # Comparing the bytes takes microseconds, and unlike a time stamp cannot miss a quick edit.
        try:
            data = self.path.read_bytes()
        except FileNotFoundError:
            advice = "The data folder's owner can put the last one back with `pincite policy recover`."
            raise PolicyError(f"{self.path} is missing, so nothing is allowed. {advice}") from None
        except OSError as error:
            raise PolicyError(f"Cannot read {self.path}: {error.strerror}. Nothing is allowed.") from error
        version = self._version
        if version is None or version.data != data:
            version = self._version = self.parse(data)
        return version

    def parse(self, data: bytes) -> Version:
        """Read a policy without putting it in force."""
        statements = tuple(PolicyText.decode(data).statements(self.classes))
        return Version(data, sha256(data).hexdigest(), statements, {}, Denies(statements))
