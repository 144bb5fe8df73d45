"""serve_clones.py FAMILY.NAME THREADS: prints the predictions that so many clones make a second."""

import sys
import threading
import time
from typing import List

from networks_cntk import built, fed

SECONDS = 1.5


def main(name: str, count: str) -> None:
    model, _, data = built(name)
    (one,) = fed(data, model.arguments, slice(1)).values()
    clones = [model.clone("share") for _ in range(int(count))]
    ready = threading.Barrier(len(clones))
    served: List[None] = []

    def serve(number: int) -> None:
        clones[number].eval(one)
        ready.wait()
        end = time.perf_counter() + SECONDS
        while time.perf_counter() < end:
            clones[number].eval(one)
            served.append(None)

    threads = [threading.Thread(target=serve, args=[n]) for n in range(len(clones))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print(len(served) / SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
