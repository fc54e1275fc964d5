import pytest

from pincite.domain.system import Account
from pincite.policy.policy import Policy


@pytest.fixture
def policy_of(tmp_path):
    def write(text, site_classes=None):
        (tmp_path / "policy.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return Policy(tmp_path, site_classes)

    return write


@pytest.fixture
def rights_under(policy_of):
    return lambda text, user="alice", groups=(): policy_of(text).rights(Account(user, groups))
