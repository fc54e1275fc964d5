"""Audit tests and samples. No model is used."""

from collections.abc import Sequence

from msgspec import to_builtins

from pincite.domain.examinations import Examination, Sample, SampleMethod, Thresholds
from pincite.service.session import Session

_USUAL = Thresholds()


def audit_tests(session: Session, document: str, tests: Sequence[str] = (), limits: Thresholds = _USUAL) -> Examination:
    """What `pincite examine` does. `document` may be a sheet or a glob. With no `tests`, it gets those that suit it."""
    from pincite.books.examine.job import Examining

    with session.task("examine", question=document) as task:
        result = Examining(task, document, limits).run(tests)
        facts = {"findings": len(result.findings), **to_builtins(limits)}
        task.record("examine", facts, text={"tests": to_builtins(result.tests)})
        return result


def sample(
    session: Session, table: str, size: int, seed: int = 1, method: SampleMethod = "random", amount: str | None = None
) -> Sample:
    """The same table, size, seed and method give the same rows. `amount` names the column, if not the main one."""
    from pincite.books.sampling import draw

    with session.task("sample", question=table) as task:
        result = draw(task, table, size, seed, method, amount)
        facts = {"size": size, "seed": str(seed), "method": method, "population": result.population}
        task.record("sample", facts, text={"rows": [item.row for item in result.items]})
        return result
