"""LanceDB, imported in under half the usual time.

It takes only data classes from `lance_namespace_urllib3_client`. That package's `__init__` spends a second on a REST
client, which a local index never uses, so it is not run until something asks for one of its names.
"""

import sys
from importlib.util import find_spec, module_from_spec


def _put_off_initialising(package: str) -> None:
    if package in sys.modules or not (spec := find_spec(package)) or not (loader := spec.loader):
        return
    module = sys.modules[package] = module_from_spec(spec)

    def initialise(name: str) -> object:
        del vars(module)["__getattr__"]
        loader.exec_module(module)
        return getattr(module, name)

    vars(module)["__getattr__"] = initialise


_put_off_initialising("lance_namespace_urllib3_client")

from lancedb import connect  # noqa: E402
from lancedb.index import FTS, Bitmap  # noqa: E402
from lancedb.query import MatchQuery  # noqa: E402

__all__ = ["FTS", "Bitmap", "MatchQuery", "connect"]
