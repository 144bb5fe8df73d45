"""Comparing what the last release offered with what this one does."""

import json
import os

from support import PROGRAMS, ROOT, run

# These need another interpreter. tests/real has them.
IN_TOOLCHAIN = ["cntk_env.workers.build"]
WITH_CNTK = ["cntk_env.inside.feedforward", "cntk_env.inside.layers"]
ON_WINDOWS = ["cntk_env.windows", "cntk_env.workers.activated"]


def modules(source):
    paths = [p for p in source.glob("cntk_env/**/*.py") if "recipes" not in p.parts]
    names = (".".join(path.relative_to(source).with_suffix("").parts) for path in paths)
    return sorted(name.removesuffix(".__init__") for name in names if "__main__" not in name)


def _takes(new, old):
    """The old arguments come first, and any later one has a default."""
    return new[: len(old)] == old and all(name.endswith("?") for name in new[len(old) :])


def assert_kept(source, names, ask):
    """`ask(folder, arguments)` runs Python with that folder first on its path."""
    old, new = (
        ask(folder, [PROGRAMS / "old_names.py", source, *names]) for folder in (source, ROOT)
    )
    assert len(old) > len(names)
    assert sorted(old.keys() - new.keys()) == []
    changed = {name: (old[name], new[name]) for name in old if not _takes(new[name], old[name])}
    assert not changed, changed


def asker(python):
    def ask(folder, arguments):
        env = os.environ | {"PYTHONPATH": str(folder)}
        return json.loads(run(python, "-B", *arguments, env=env).stdout.splitlines()[-1])

    return ask
