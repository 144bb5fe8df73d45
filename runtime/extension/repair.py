"""repair.py EXTENSION: applies repairs.txt for the Python that runs this, to that binary alone."""

import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path

TABLE = Path(__file__).with_name("repairs.txt")


def rows(text: str, python: tuple[int, ...]) -> Iterator[tuple[int, bytes, bytes]]:
    """Lists the offset, the old bytes and the new bytes of each repair that this Python needs."""
    since: tuple[int, ...] = ()
    for line in text.splitlines():
        match line.partition("#")[0].split():
            case ["since", version]:
                since = tuple(map(int, version.split(".")))
            case [old, new, *sites] if since <= python:
                yield from ((int(s, 16), bytes.fromhex(old), bytes.fromhex(new)) for s in sites)


def repaired(original: bytes, python: tuple[int, ...]) -> bytes:
    text, digest = TABLE.read_text("utf-8"), hashlib.sha256(original).hexdigest()
    if f"\nbinary {digest}\n" not in text:
        sys.exit(f"{TABLE.name} is not for this extension, whose sha256 is {digest}")
    image = bytearray(original)
    for site, old, new in rows(text, python):
        if image[site : site + len(new)] != old:
            sys.exit(
                f"{TABLE.name} expects {old.hex()} at {site:x}, and as many bytes in its place"
            )
        image[site : site + len(new)] = new
    return bytes(image)


if __name__ == "__main__":
    extension = Path(sys.argv[1])
    extension.write_bytes(repaired(extension.read_bytes(), sys.version_info[:2]))
