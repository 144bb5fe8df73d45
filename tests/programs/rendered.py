"""rendered.py FOLDER...: prints how conda-build renders the recipe and variant in each folder."""

import json
import sys

from conda_build import api

answers = []
for folder in sys.argv[1:]:
    files = [folder + "/variant.yaml"]
    ((meta, _, _),) = api.render(
        folder + "/recipe", exclusive_config_files=files, finalize=False, bypass_env_check=True
    )
    build, host, run = (meta.get_value("requirements/" + part) for part in ("build", "host", "run"))
    sets = [build or [], host or [], (run or []) + (meta.get_value("test/requires") or [])]
    sources = [source["sha256"] for source in meta.get_section("source") if "sha256" in source]
    answers.append(
        [meta.name(), meta.version(), meta.build_id().split("h00000000")[0], sets, sources]
    )
print(json.dumps(answers))
