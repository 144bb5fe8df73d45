"""What a case draws its sizes and numbers from, and how it says that ours may differ.

The cases run in Microsoft's wheel, in ours, and in the judge, which has PyTorch and no CNTK. All
three draw the same, since they start from the same seed.
"""

import importlib.util
import os
import random
import subprocess
import sys
import threading
import zlib
from contextlib import contextmanager

import numpy

# Both sides of each vector's width, and of the pieces that our loops hand to a thread.
WIDTHS = [1, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257]
WIDTHS += [1023, 1024, 1025, 2049]
# The sizes of a sample, which put a batch on both sides of where threads start.
BUDGETS = [30, 300, 1100, 2100, 4200, 8300, 17000, 34000]
CASES = {}
LINUX, WINDOWS = "Linux", "Windows"
# Building a graph uses global variables of CNTK's, so threads can only run graphs side by side.
BUILDING = threading.Lock()


class Lazy:
    """A module that only some of the three processes have."""

    def __init__(self, name):
        self.module_name = name

    def is_there(self):
        return importlib.util.find_spec(self.module_name) is not None

    def __getattr__(self, name):
        return getattr(importlib.import_module(self.module_name), name)


cntk, torch, functional = Lazy("cntk"), Lazy("torch"), Lazy("torch.nn.functional")


class Case:
    def __init__(self, kind, function, share, system):
        self.kind, self.function, self.share, self.system = kind, function, share, system


def _registering(kind):
    def decorator(share=1, system=None):
        def register(function):
            assert function.__name__ not in CASES
            CASES[function.__name__] = Case(kind, function, share, system)
            return function

        return register

    return decorator


# An operation returns a graphs.Operation. The others use CNTK, and return what they have seen.
# Operations and trainings run in every surroundings, `share` times. A program runs in plain ones.
# One that names a system runs only there.
operation, training, program = map(_registering, ("operation", "training", "program"))


class LeftOut(Exception):
    """Ends a case in which Microsoft's wheel would hang or crash."""


class Draw:
    def __init__(self, case, seed, release, is_wheel=False):
        start = zlib.crc32(f"{case} {seed}".encode())
        self.chance, self.numbers = random.Random(start), numpy.random.RandomState(start)
        self.release, self.is_wheel = release, is_wheel
        self.dtype = numpy.dtype(self.pick("float32", "float32", "float32", "float64"))
        self.rows, self.right, self.refusal, self.notes = [], {}, None, {}

    def integer(self, low, high):
        """Both ends are included. Of random's methods, only this one is the same in all Pythons."""
        return low + int(self.chance.random() * (high - low + 1))

    def pick(self, *choices):
        return choices[self.integer(0, len(choices) - 1)]

    def happens(self, probability=0.5):
        return self.chance.random() < probability

    def shape(self, rank, budget=None):
        budget, sizes = budget or self.pick(*BUDGETS), []
        for _ in range(rank):
            sizes.append(self.pick(*[width for width in WIDTHS if width <= budget]))
            budget //= sizes[-1]
        return tuple(sorted(sizes, key=lambda _: self.chance.random()))

    def normal(self, shape):
        """The last bits are dropped, since numpy's differ between Linux and Windows."""
        return numpy.asarray(numpy.round(self.numbers.standard_normal(shape), 9), self.dtype)

    def whole(self, shape, low=-2, high=2):
        """Few values, so that there are zeros and ties."""
        return numpy.asarray(self.numbers.randint(low, high + 1, shape), self.dtype)

    def note(self, **facts):
        """They are shown with a failure."""
        self.notes.update(facts)

    def differs(self, row, spoils_the_wheel=False, **right):
        """Says that this draw falls under the row of docs/differences.md that has those words.

        An operation's reference then decides. A program names what it must see.
        """
        self.rows.append(row)
        self.right.update(right)
        if spoils_the_wheel and self.is_wheel:
            raise LeftOut

    def is_refused(self, row, words):
        """Says that the row makes this draw an error, with those words."""
        self.rows.append(row)
        self.refusal = self.refusal or words


@contextmanager
def side_by_side():
    BUILDING.release()
    try:
        yield
    finally:
        BUILDING.acquire()


def described(error):
    """CNTK's messages end with its C++ call stack."""
    message = str(error).split("[CALL STACK]")[0].strip()
    return {"error": [kind.__name__ for kind in type(error).__mro__], "message": message}


def attempt(action, *arguments, **options):
    try:
        return action(*arguments, **options)
    except Exception as error:
        return described(error)


def error_says(words, action, *arguments, **options):
    outcome = attempt(action, *arguments, **options)
    return isinstance(outcome, dict) and words in outcome.get("message", "")


def in_another_python(function, *arguments, **options):
    """Starts a process that calls that function of a module of cases/."""
    code = f"import sys; sys.path[0] = {os.path.dirname(__file__)!r}; import cases; "
    code += f"{function.__module__}.{function.__name__}(*{arguments!r})"
    return subprocess.Popen([sys.executable, "-B", "-c", code], **options)


def model_file(name):
    """The judge reads it, since protobuf writes the same content in any order."""
    with open(name, "rb") as stream:
        return {"model file": stream.read()}
