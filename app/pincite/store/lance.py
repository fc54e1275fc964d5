"""Imports LanceDB, which every command that searches or adds has to wait for."""

import os
import sys
import threading
from typing import Any

_REST_CLIENT = "lance_namespace_urllib3_client."
_importing = threading.Lock()


def import_lancedb() -> Any:
    """A quarter of its import builds argument checks for the 366 methods of a REST client that is never used here."""
    with _importing:
        if "lancedb" not in sys.modules:
            os.environ.setdefault("LANCEDB_LOG", "error")
            _import_unchecked()
    import lancedb

    return lancedb


def _import_unchecked() -> None:
    import pydantic

    checked = pydantic.validate_call

    def unless_rest(*function: Any, **options: Any) -> Any:
        is_rest = function and getattr(function[0], "__module__", "").startswith(_REST_CLIENT)
        return function[0] if is_rest else checked(*function, **options)

    vars(pydantic)["validate_call"] = unless_rest
    try:
        import lancedb  # noqa: F401
    finally:
        vars(pydantic)["validate_call"] = checked
