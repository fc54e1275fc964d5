"""The words for audit tests and samples, the same in every front end."""

from pincite.domain.examinations import Sample, Tested
from pincite.service.display.books import figure


def result_of(tested: Tested) -> str:
    return "not made" if tested.findings is None else f"{tested.findings:,} found" if tested.findings else "none found"


def design_of(sample: Sample) -> list[str]:
    way = "at random" if sample.method == "random" else "by monetary unit"
    lines = [f"{len(sample.items):,} of {sample.population:,} rows, drawn {way} with seed {sample.seed}."]
    if sample.total:
        covered = sum(abs(item.amount or 0) for item in sample.items)
        lines.append(f"They cover {covered / sample.total:.1%} of {figure(sample.total)} in {sample.measure}.")
    if sample.interval is not None:
        certain = sum(item.is_certain for item in sample.items)
        lines.append(f"The interval is {figure(sample.interval)}. Rows at least that large are all taken: {certain:,}.")
    return lines
