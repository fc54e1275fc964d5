"""The Python API as names. At a release, keep it: python -m tests.released.surface > tests/released/NAME.api.json"""

import inspect
import json
from importlib import import_module

from msgspec import Struct

from pincite.service.api import Pincite
from pincite.service.workspace import Workspace

DOMAIN = ("answers", "audit", "care", "documents", "errors", "history", "library", "reviews", "rights", "system")


def parameters(function):
    """A star marks one that is given by name only, and an equals sign one that may be left out."""
    return [
        "*" * (each.kind is each.KEYWORD_ONLY) + each.name + "=" * (each.default is not each.empty)
        for each in inspect.signature(function).parameters.values()
    ]


def surface():
    found = {"Workspace": parameters(Workspace), "Pincite": parameters(Pincite)}
    found |= {
        f"Pincite.{n}": parameters(f)[1:] for n, f in inspect.getmembers(Pincite, inspect.isfunction) if n[0] != "_"
    }
    for module in (import_module(f"pincite.domain.{name}") for name in DOMAIN):
        for name, kind in inspect.getmembers(module, inspect.isclass):
            if kind.__module__ == module.__name__ and not name.startswith("_"):
                fields = parameters(kind) if issubclass(kind, Struct) else []
                found[f"{module.__name__}.{name}"] = fields
    return found


if __name__ == "__main__":
    print("{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(each)}" for name, each in surface().items()) + "\n}")
