"""Getting ready for the first question, and what a user should be told about the models before it."""

import contextlib
import importlib
from collections.abc import Callable

from pincite.answering.chat.prefixes import prompt
from pincite.domain.errors import CancelledError, ModelError
from pincite.domain.system import Site
from pincite.inference.chat import Preparable
from pincite.inference.models import model_status
from pincite.service.workspace import Workspace


def site(workspace: Workspace) -> Site:
    return Site(model_notices(workspace), workspace.settings.models.server)


def model_notices(workspace: Workspace) -> list[str]:
    models = workspace.settings.models
    needed = (
        *([] if models.server else [(models.chat, "language model", "only figures from tables can be answered")]),
        (models.embedder, "search model", "search goes by keywords"),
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
    for module in ("pincite.answering.ask", "lancedb"):
        importlib.import_module(module)


def warm_up(workspace: Workspace, should_stop: Callable[[], bool]) -> None:
    """Load what the first question would wait for. No document is touched, so nothing is traced."""

    def prepare_chat() -> None:
        chat = workspace.chat()
        chat.count_tokens("ready")
        # Every question that needs the model begins with this prompt. Reading another could keep it waiting.
        if isinstance(chat, Preparable):
            chat.prepare(prompt("kind"), lambda: None, should_stop)

    loads: list[Callable[[], object]] = [
        lambda: (embedder := workspace.embedder()) and embedder.embed(["ready"]),
        prepare_chat,
    ]
    for load in loads:
        # The question that needs a missing model is the one to report it.
        with contextlib.suppress(ModelError, CancelledError):
            if not should_stop():
                load()
