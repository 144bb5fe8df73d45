"""What was in fact loaded, and from where."""

from collections import defaultdict
from pathlib import Path

from cntk_env.doctor import paths
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, some


def _strangers(facts: Facts, loaded: list[Path]) -> dict[Path, list[str]]:
    """By folder, the libraries that came from outside though the environment has its own."""
    own = [*facts.environment.library_folders, facts.prefix / "lib"]
    homes = [home.resolve() for home in (facts.prefix, facts.clone) if home]
    led_to = {entry.resolve() for entry in paths.entries(facts, "LD_LIBRARY_PATH")}
    led_to |= {entry.parent.resolve() for entry in paths.entries(facts, "LD_PRELOAD")}
    found = defaultdict(list)
    for path in loaded:
        folder = path.parent.resolve()
        outside = folder in led_to and not any(map(folder.is_relative_to, homes))
        if outside and any((mine / path.name).exists() for mine in own):
            found[folder].append(path.name)
    return found


def check(facts: Facts) -> Finding:
    works = "version" in facts.answers
    loaded = [Path(path) for path in facts.answers.get("loaded", [])]
    if not works:  # a failed import unloads what it had found
        loaded = [library.path for library in facts.linker.loaded.values()]
    strangers = _strangers(facts, loaded)
    if not strangers:
        if not works:
            return Finding("skip", "the import did not finish")
        inside = sum(path.resolve().is_relative_to(facts.prefix.resolve()) for path in loaded)
        return Finding(
            "ok", f"{inside} from the environment, {len(loaded) - inside} from the system"
        )

    lines = [f"{some(names, 20)} came from {folder}" for folder, names in strangers.items()]
    effect = "so this may not be the CNTK that was tested" if works else "and the import fails"
    preloaded = any(e.parent.resolve() in strangers for e in paths.entries(facts, "LD_PRELOAD"))
    return Finding(
        "warn" if works else "fail",
        "\n".join([f"libraries from outside replace the environment's, {effect}:", *lines]),
        "unset LD_PRELOAD" if preloaded else paths.without(facts, "LD_LIBRARY_PATH", [*strangers]),
    )
