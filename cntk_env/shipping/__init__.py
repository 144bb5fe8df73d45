"""Other forms of a stack: environment ymls, wheels, packs and container images."""

from pathlib import Path

import jinja2


def from_template(name: str, **values: object) -> str:
    text = Path(__file__).with_name(name).read_text("utf-8")
    jinja = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    return jinja.from_string(text).render(values)
