"""Getting ready for the first question, and what a user should be told about the models before it."""

import contextlib
import importlib
from collections.abc import Callable
from functools import partial

from pincite.domain.errors import CancelledError, ModelError
from pincite.domain.system import Site
from pincite.inference.catalogue import OWN_EMBEDDER, encoders, needed_models
from pincite.inference.models import load_encoder, model_status
from pincite.service.workspace import Workspace


def site(workspace: Workspace) -> Site:
    return Site(model_notices(workspace), workspace.settings.models.server)


def model_notices(workspace: Workspace) -> list[str]:
    models = workspace.settings.models
    needed = (
        *([] if models.server else [(models.chat, "language model", "a doubtful answer gets no second reading")]),
        *([] if models.embedder == OWN_EMBEDDER else [(models.embedder, "search model", "search goes by keywords")]),
        *((name, "trained model", "questions cannot be answered") for name in needed_models()),
    )
    notices = [
        f"The {role} {name} is {status}, so {loss}."
        for name, role, loss in needed
        if (status := model_status(name).status) != "installed"
    ]
    remedy = "Ask whoever installed Pincite to run “pincite models fetch”, or, offline, “pincite models import FILE”."
    return [*notices, remedy] if notices else []


def import_libraries() -> None:
    """Do this on one thread before others search or add: LanceDB's import fails if two threads enter it at once."""
    for module in ("pincite.answering.ask", "pincite.store.lance"):
        importlib.import_module(module)


def _load_encoder(name: str, threads: int) -> None:
    load_encoder(name, threads=threads).load()


def warm_up(workspace: Workspace, should_stop: Callable[[], bool]) -> None:
    """Load what the first question would wait for. No document is touched, so nothing is traced."""
    threads = workspace.settings.models.threads
    loads: list[Callable[[], object]] = [
        *(partial(_load_encoder, name, threads) for name in encoders()),
        lambda: (embedder := workspace.embedder()) and embedder.embed(["ready"]),
    ]
    for load in loads:
        # The question that needs a missing model is the one to report it.
        with contextlib.suppress(ModelError, CancelledError):
            if not should_stop():
                load()
