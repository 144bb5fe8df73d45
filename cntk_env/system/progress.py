"""Progress goes to stderr, in a form that suits both a terminal and a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

QUIET_SECONDS = 15  # after so long without a word, a step gives a sign of life
_last_word = 0.0


def _note_a_word() -> None:
    global _last_word
    _last_word = time.monotonic()


def say(text: str) -> None:
    _note_a_word()
    sys.stderr.write(text + "\n")
    sys.stderr.flush()


@contextmanager
def step(title: str) -> Iterator[None]:
    say(f"{title} ...")
    start, has_ended = time.monotonic(), threading.Event()

    def give_signs() -> None:
        while not has_ended.wait(1):
            if time.monotonic() - _last_word > QUIET_SECONDS:
                say(f"{title}: still at work after {time.monotonic() - start:.0f} s")

    threading.Thread(target=give_signs, daemon=True).start()
    try:
        yield
    finally:
        has_ended.set()
    say(f"{title}: done in {time.monotonic() - start:.0f} s")


class Bar:
    """In a terminal it is drawn again in place. A log gets a line for each tenth."""

    WIDTH = 30

    def __init__(self) -> None:
        self._tenth = -1

    def show(self, fraction: float) -> None:
        line = f"[{'#' * int(fraction * self.WIDTH):{self.WIDTH}}] {int(100 * fraction):3}%"
        if sys.stderr.isatty():
            _note_a_word()
            print(f"\r{line}", end="\n" if fraction == 1 else "", file=sys.stderr, flush=True)
        elif int(10 * fraction) > self._tenth:
            self._tenth = int(10 * fraction)
            say(line)
