"""The register of contracts in words."""

from datetime import date

from pincite.domain.matter import RegisterEntry


def standing(entry: RegisterEntry, today: date) -> str:
    """What falls due next under a contract, or else why nothing does."""
    if entry.next:
        days = (entry.next.date - today).days
        wait = "today" if not days else "tomorrow" if days == 1 else f"in {days:,} days"
        said = f"{entry.next.date}, {wait}: {entry.next.what}."
    else:
        said = f"Ended on {entry.ends}." if entry.ends else ""
    renews = f"It renews for {entry.renews} at a time." if entry.renews else ""
    return " ".join(filter(None, [said, renews, entry.doubt and f"To be checked: {entry.doubt}", entry.clause]))
