"""What a user should be told about the models before asking."""

from pincite.inference.models import model_status
from pincite.service.workspace import Workspace


def model_notices(workspace: Workspace) -> list[str]:
    models = workspace.settings.models
    needed = (
        (models.chat, "language model", "only figures from tables can be answered"),
        (models.embedder, "search model", "search goes by keywords"),
    )
    notices = [
        f"The {role} {name} is {status}, so {loss}."
        for name, role, loss in needed
        if (status := model_status(name).status) != "installed"
    ]
    remedy = "Ask whoever installed Pincite to run “pincite models fetch”, or, offline, “pincite models import FILE”."
    return [*notices, remedy] if notices else []
