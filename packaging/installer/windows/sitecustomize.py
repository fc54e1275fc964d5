"""Points an installed release at the models beside it. Python runs this as it starts."""

import os
import sys

os.environ.setdefault("PINCITE_MODELS", os.path.normpath(os.path.join(sys.prefix, "../../../models")))
