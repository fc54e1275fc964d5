"""Renames the messages that an earlier version named after their subjects. The old names go on binding them."""

from collections.abc import Mapping

from pincite.domain.library import MAIL
from pincite.domain.system import Account
from pincite.gate.access import Access
from pincite.gate.vault import Vault
from pincite.policy.targets import containers_of

_HEADER_BYTES = 1 << 18


def rename_messages(vault: Vault, noticed_by: Account) -> None:
    """Call with the library locked against changes. It is a run of its own, since it names every message."""
    catalogue = vault.library.catalogue
    holdings = catalogue.holdings()
    messages = _new_names(vault)
    names = (*holdings.documents, *(failure.document for failure in catalogue.failures()))
    new_names = {name: new for name in names if (new := _renamed(name, messages)) != name}
    subject_names = {new: old.rpartition("/")[2] for old, new in messages.items()}
    if not new_names:
        catalogue.rename_messages({}, {})
        return
    hashes = {new: holdings.documents[old].sha256 for old, new in new_names.items() if old in holdings.documents}
    held = holdings.holds.keys() & new_names
    run = Access(vault, noticed_by, None, ())
    run.record("start", {"command": "rename messages", "scope": []})
    run.record("change", {"tool": "remove"}, pages=dict.fromkeys(new_names, ()))
    run.record("change", {"tool": "add", "sha256": hashes}, pages=dict.fromkeys(new_names.values(), ()))
    if held:
        run.record("change", {"tool": "hold lift"}, pages=dict.fromkeys(sorted(held), ()))
        run.record("change", {"tool": "hold place"}, pages={new_names[name]: () for name in sorted(held)})
    catalogue.rename_messages(new_names, subject_names)
    run.end("done")


def _new_names(vault: Vault) -> dict[str, str]:
    from pincite.readers.containers import unique_name
    from pincite.readers.mail.names import without_subject

    messages: dict[str, str] = {}
    taken: dict[str, int] = {}
    # The shorter first, so that a message comes before its attachments, and before its namesake "(2)".
    for name, document in sorted(vault.library.catalogue.documents().items(), key=lambda each: (len(each[0]), each[0])):
        original, containers = vault.library.originals.path(document.sha256), containers_of(name)
        if containers and containers[-1].lower().endswith(MAIL) and original.exists():
            with original.open("rb") as file:
                new = without_subject(inside := _renamed(name, messages), file.read(_HEADER_BYTES))
            if new != inside:
                messages[name] = f"{new.rpartition('/')[0]}/{unique_name(new, taken).rpartition('/')[2]}"
    return messages


def _renamed(name: str, messages: Mapping[str, str]) -> str:
    nearest = next((each for each in (name, *reversed(containers_of(name))) if each in messages), None)
    return messages[nearest] + name.removeprefix(nearest) if nearest else name
