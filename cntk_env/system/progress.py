"""Progress goes to stderr, in a form that suits both a terminal and a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager


def say(text: str) -> None:
    sys.stderr.write(text + "\n")
    sys.stderr.flush()


@contextmanager
def step(title: str) -> Iterator[None]:
    say(f"{title} ...")
    start = time.monotonic()
    yield
    say(f"{title}: done in {time.monotonic() - start:.0f} s")


class Bar:
    """In a terminal it is drawn again in place. A log gets a line for each tenth."""

    WIDTH = 30

    def __init__(self) -> None:
        self._tenth = -1

    def show(self, fraction: float) -> None:
        line = f"[{'#' * int(fraction * self.WIDTH):{self.WIDTH}}] {int(100 * fraction):3}%"
        if sys.stderr.isatty():
            print(f"\r{line}", end="\n" if fraction == 1 else "", file=sys.stderr, flush=True)
        elif int(10 * fraction) > self._tenth:
            self._tenth = int(10 * fraction)
            say(line)
