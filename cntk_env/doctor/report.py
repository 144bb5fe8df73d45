"""Prints findings, for people and for programs. Nothing leaves here with a secret in it."""

import os
import re
import textwrap
from collections import Counter
from collections.abc import Mapping
from typing import Any

from cntk_env import __version__
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding

RELEVANT = re.compile(
    r"PATH$|(LD|CUDA|NVIDIA|MKL|OMP|KMP|OMPI|PIP|KERAS)_|PYTHON|CONDA|MAMBA|_?CNTK|\w+_PROXY$", re.I
)
SECRET = re.compile("TOKEN|PASS|SECRET|KEY|AUTH|CRED|COOKIE", re.I)
IN_URLS = (
    (r"(?<=://)[^/\s]*@", "***@"),
    (r"(://\S*?/t/)[^/\s]+", r"\1***"),  # conda's channel tokens
    (r"(://[^\s?]*\?)\S+", r"\1***"),
)


def redact(text: str) -> str:
    for pattern, replacement in IN_URLS:
        text = re.sub(pattern, replacement, text)
    for name, value in os.environ.items():
        if SECRET.search(name) and len(value) >= 8 and not os.path.exists(value):
            text = text.replace(value, "***")
    return text


def _value(name: str, value: str) -> str:
    if SECRET.search(name):
        return "***"
    return re.sub(r"^[^/]*@", "***@", value) if "proxy" in name.lower() else value  # no scheme


def details(facts: Facts) -> dict[str, list[str]]:
    """Gathers the rest of a bug report."""
    environment, trained = facts.environment, facts.trained.result()
    sections = {
        "tool": [f"cntk-env {__version__}"],
        "conda packages": environment.pins,
        "pip packages": [f"{d.name} {d.version}" for d in environment.distributions if d.from_pip],
        "variables": [
            f"{name}={_value(name, value)}"
            for name, value in sorted(facts.variables.items())
            if RELEVANT.match(name)
        ],
        "loaded libraries": [os.path.normpath(path) for path in facts.answers.get("loaded", [])],
        "stderr of the import": facts.imported.result().stderr.splitlines()[-40:],
        "stderr of the training": trained.stderr.splitlines()[-40:] if trained else [],
    }
    return {title: list(map(redact, lines)) for title, lines in sections.items() if lines}


def as_json(findings: Mapping[str, Finding], sections: Mapping[str, list[str]]) -> dict[str, Any]:
    checks = [
        {"id": name, "status": f.status, "message": redact(f.message), "fix": f.fix}
        for name, f in findings.items()
    ]
    return {"schema": 1, "checks": checks} | ({"details": sections} if sections else {})


def as_text(findings: Mapping[str, Finding], sections: Mapping[str, list[str]]) -> str:
    """Skipped checks are listed only in the long form."""
    lines = []
    width = max(map(len, findings))
    for name, finding in findings.items():
        if finding.status != "skip" or sections:
            label = finding.status if finding.status in ("ok", "skip") else finding.status.upper()
            body = redact(finding.message) + (f"\nfix: {finding.fix}" if finding.fix else "")
            body = textwrap.indent(body, " " * (width + 8)).lstrip()
            lines.append(f"{label:5} {name:{width}}  {body}")
    for title, entries in sections.items():
        lines += ["", f"{title}:", *(f"  {entry}" for entry in entries)]
    counts = Counter(finding.status for finding in findings.values())
    return "\n".join([*lines, "", ", ".join(f"{n} {status}" for status, n in counts.items())])
