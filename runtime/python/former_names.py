"""Names the successor of each module and function that the betas of CNTK 2.0 had."""

import opcode
import sys
import types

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
FUNCTIONS = {
    "adam_sgd": "cntk.adam, or cntk.fsadagrad for low_memory=True",
    "placeholder_variable": "cntk.placeholder",
    "set_default_device": "cntk.try_set_default_device",
}
MOVED = ["binary_cross_entropy", "classification_error", "cosine_distance"]
MOVED += ["cross_entropy_with_softmax", "squared_error", "weighted_binary_cross_entropy"]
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


class WithFormerFunctions(types.ModuleType):
    """The names stay absent, since some projects look for them to tell the releases apart."""

    def __getattr__(self, name):
        # type: (str) -> Any
        successor = "cntk." + name if name in MOVED else FUNCTIONS.get(name)
        if not successor:
            raise AttributeError("module %r has no attribute %r" % (self.__name__, name))
        caller = sys._getframe(1)  # `from ... import` would drop an AttributeError's message
        is_import = opcode.opname[caller.f_code.co_code[caller.f_lasti]] == "IMPORT_FROM"
        message = "%s.%s is from a beta of CNTK 2.0; use %s" % (self.__name__, name, successor)
        raise (ImportError if is_import else AttributeError)(message)


def install():
    # type: () -> None
    sys.meta_path.append(FormerModules())
    if sys.version_info >= (3, 5):
        for name in ("cntk", "cntk.device", "cntk.learners", "cntk.ops"):
            sys.modules[name].__class__ = WithFormerFunctions
