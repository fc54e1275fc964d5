"""Run by another account: several commands in one process, which saves the imports. Prints their results as JSON."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout

from pincite.cli.main import main
from pincite.sharing.client import open_pincite


def run(arguments):
    if arguments == ["history"]:
        return 0, [answer.question for answer in open_pincite().history()], ""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as errors:
        status = main([*arguments, "--json"])
    return status, json.loads(out.getvalue() or "null"), errors.getvalue()


print("ready", flush=True)
for line in sys.stdin:
    print(json.dumps(run(json.loads(line))), flush=True)
