"""Names the successor of each module that the betas of CNTK 2.0 had."""

import sys

MYPY = False
if MYPY:
    from typing import Any

SUCCESSORS = {
    "cntk.blocks": "cntk.layers",
    "cntk.distributed": "cntk.train.distributed",
    "cntk.graph": "cntk.logging.graph",
    "cntk.learner": "cntk.learners",
    "cntk.models": "cntk.layers",
    "cntk.ops.variables": "cntk.variables",
    "cntk.persist": "cntk.load_model and Function.save",
    "cntk.trainer": "cntk.train.trainer",
    "cntk.training_session": "cntk.train.training_session",
    "cntk.utils": "cntk.logging (ProgressPrinter), cntk.debugging and cntk.internal",
}
NotFound = ModuleNotFoundError if sys.version_info >= (3, 6) else ImportError


class FormerModules(object):
    def find_spec(self, name, path=None, target=None):
        # type: (str, Any, Any) -> None
        if name in SUCCESSORS:
            self.load_module(name)

    def find_module(self, name, path=None):
        # type: (str, Any) -> Any
        """Python 2.7 asks this, and would drop an error that came from here."""
        return self if name in SUCCESSORS else None

    def load_module(self, name):
        # type: (str) -> None
        raise NotFound("%s is from a beta of CNTK 2.0; use %s" % (name, SUCCESSORS[name]))


sys.meta_path.append(FormerModules())
