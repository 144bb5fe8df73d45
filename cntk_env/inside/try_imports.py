"""try_imports.py JOB.json: tries imports of one package, and prints a line about each.

The job has pairs of a module and a name to take from it.
"""

import json
import sys

MYPY = False
if MYPY:
    from typing import Any


def attempt(module, name):
    # type: (str, str) -> Any
    """Returns why it failed."""
    try:
        found = __import__(module, fromlist=[name] if name else [])
        if name:
            getattr(found, name)
    except BaseException as error:
        return "{}: {}".format(type(error).__name__, str(error).strip().split("\n")[0])
    return None


def main(path):
    # type: (str) -> None
    del sys.path[0]  # the modules beside this one are no packages
    with open(path) as stream:
        job = json.load(stream)
    for number, (module, name) in enumerate(job["imports"]):
        print("\n" + json.dumps({"number": number, "failure": attempt(str(module), str(name))}))
        sys.stdout.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
