"""read_project.py JOB.json: reads pip's files and conda's specs, with their own parsers.

The answer replaces the job.
"""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from conda.models.match_spec import MatchSpec
from pip._internal.network.session import PipSession
from pip._internal.req.req_file import RequirementsFileParser, get_line_parser

CONDAS_FORM = re.compile(r"[\w.-]+=[\w.*+]+(=\S+)?")  # as `conda list --export` writes it


def conda_spec(text: str) -> dict[str, str]:
    spec = MatchSpec(text)
    parts = {part: str(spec.get_raw_value(part) or "") for part in ("version", "build")}
    if re.fullmatch(r"\d[\w.+]*", parts["version"]):  # with a build string, it comes bare
        parts["version"] += ".*"
    channel = spec.get_exact_value("channel")
    return {"text": text, "name": spec.name, "channel": channel.name if channel else "", **parts}


def read(job: Any) -> Any:
    os.chdir(job["folder"])
    answer: Any = {"conda": [*map(conda_spec, job["conda"])], "pip": [], "options": []}
    parser = RequirementsFileParser(PipSession(), get_line_parser(None))
    for line in parser.parse(job["pip"], constraint=False):
        text, options = line.requirement, line.opts
        if text and CONDAS_FORM.fullmatch(text):
            answer["conda"].append(conda_spec(text))
            continue
        if text:
            kind = "constraint" if line.constraint else "editable" if line.is_editable else "plain"
            hashes = [f"{name}:{x}" for name, each in (options.hashes or {}).items() for x in each]
            answer["pip"].append({"text": text.strip(), "kind": kind, "hashes": hashes})
            continue
        answer["options"] += [f"--extra-index-url={url}" for url in options.extra_index_urls]
        answer["options"] += [f"--find-links={place}" for place in options.find_links]
        answer["options"] += [f"--trusted-host={name}" for name in options.trusted_hosts]
        answer["options"] += [f"--index-url={options.index_url}"] * bool(options.index_url)
        answer["options"] += ["--pre"] * bool(options.pre) + ["--no-index"] * options.no_index
        answer["options"] += ["--require-hashes"] * bool(options.require_hashes)
    return answer


if __name__ == "__main__":
    path = Path(sys.argv[1])
    try:
        found = read(json.loads(path.read_bytes()))
    except Exception as error:  # the two parsers' errors have no closer common class
        found = {"error": str(error).strip().splitlines()[-1]}
    path.write_text(json.dumps(found))
