"""try_imports.py JOB.json: tries one package, and prints a line about each attempt.

The job lists the attempts. Each is a piece of Python: an import, or some work with the package.
"""

import json
import sys

MYPY = False
if MYPY:
    from typing import Any


def attempt(code):
    # type: (str) -> Any
    """Returns why it failed."""
    try:
        eval(compile(code, "the trial", "exec"), {})
    except BaseException as error:
        return "{}: {}".format(type(error).__name__, str(error).strip().split("\n")[0])
    return None


def main(path):
    # type: (str) -> None
    del sys.path[0]  # the modules beside this one are no packages
    with open(path) as stream:
        attempts = json.load(stream)
    for number, code in enumerate(attempts):
        print("\n" + json.dumps({"number": number, "failure": attempt(str(code))}))
        sys.stdout.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
