import time
from concurrent.futures import ThreadPoolExecutor

import casbin

from pincite.domain.system import Account
from pincite.policy.engine import Engine


def test_two_accounts_are_never_in_casbin_at_once(monkeypatch):
    enforce, inside, company = casbin.Enforcer.enforce_ex, [], []

    def watched(enforcer, *request):
        inside.append(enforcer)
        time.sleep(0.01)
        company.append(len(inside))
        inside.remove(enforcer)
        return enforce(enforcer, *request)

    monkeypatch.setattr(casbin.Enforcer, "enforce_ex", watched)
    engines = [Engine(Account(name, ()), ()) for name in ("al", "bo", "cy")]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda engine: engine.decide((), "read", "a.txt", 1), engines))
    assert company == [1, 1, 1]
