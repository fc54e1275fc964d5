"""Put a long ledger together once, when it is added, so that no question has to."""

from collections.abc import Sequence

from msgspec import json

from pincite.domain.documents import Page
from pincite.domain.library import Reading
from pincite.store.catalogue import Catalogue


def keep_long_ledgers(catalogue: Catalogue, readings: Sequence[Reading]) -> None:
    # Here, since every command imports the curator and these take long to load.
    from pincite.gate.tools.ledger_shelf import layouts_for
    from pincite.gate.tools.ledger_tables import VERSION, is_long, ledgers_in

    for reading in (reading for reading in readings if is_long(reading.document)):
        pages = (json.decode(page.json, type=Page) for page in reading.pages)
        ledgers = ledgers_in(pages, reading.document.reader_version, layouts_for(catalogue, reading.document))
        catalogue.ledgers.keep(reading.document, VERSION, ledgers)
