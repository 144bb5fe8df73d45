"""No library from outside is loaded in place of the environment's."""

from collections import defaultdict
from pathlib import Path

from cntk_env.doctor import paths
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, list_briefly
from cntk_env.system import host

AFTER = ["packages.numpy", "source.link", "variables.pythonpath", "variables.usersite"]
NEEDS = ["imported"]


def _strangers(facts: Facts, loaded: list[Path]) -> dict[Path, list[str]]:
    """Finds, by folder, the libraries that came from outside though the environment has its own."""
    provider = facts.environment.provider.prefix
    own = [*facts.environment.library_folders, provider / "lib"]
    homes = [home.resolve() for home in (facts.prefix, provider, facts.clone) if home]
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
    # A failed import, or a plug-in that fails, unloads what it had found.
    fails = not works or bool(facts.linker.missing)
    if fails:
        loaded = [library.path for library in facts.linker.loaded.values()]
    strangers = _strangers(facts, loaded)
    if not strangers:
        if not works:
            return Finding("skip", "the import did not finish")
        provider = facts.environment.provider.prefix.resolve()
        inside = sum(path.resolve().is_relative_to(provider) for path in loaded)
        outside = len(loaded) - inside
        return Finding("ok", f"{inside} from the environment, {outside} from the system")

    lines = [f"{list_briefly(names, 20)} came from {folder}" for folder, names in strangers.items()]
    effect = "and CNTK or a plug-in fails" if fails else "so this is not the tested CNTK"
    preloaded = any(e.parent.resolve() in strangers for e in paths.entries(facts, "LD_PRELOAD"))
    name = "LD_PRELOAD" if preloaded else "LD_LIBRARY_PATH"
    message = "\n".join([f"libraries on {name} replace the environment's, {effect}:", *lines])
    fix = host.unset(name) if preloaded else paths.without(facts, name, [*strangers])
    return Finding("fail" if fails else "warn", message, fix)


def check_on_windows(facts: Facts) -> Finding:
    own = {
        path.name.lower()
        for index, folder in enumerate(facts.environment.library_folders)
        for path in folder.glob("*.dll" if index else "Cntk.*.dll")  # the first is shared
    } - {"nvml.dll"}
    prefix = facts.prefix.resolve()
    strangers = [
        dll.path
        for name, dll in facts.loader.found.items()
        if name in own and not dll.path.resolve().is_relative_to(prefix)
    ]
    if not strangers:
        return Finding("ok", "CNTK's DLLs all come from the environment")
    works = "version" in facts.answers
    effect = "so this may not be the CNTK that was tested" if works else "and the import fails"
    # Windows looks in its own folders before PATH, so a copy there can only be moved away.
    in_system = [path for path in strangers if facts.loader.is_system(path)]
    fixes = [host.quote("ren", path, path.name + ".old") for path in in_system]
    if on_path := [path.parent for path in strangers if path not in in_system]:
        fixes.append(paths.without(facts, "PATH", on_path))
    lines = [f"DLLs from outside replace the environment's, {effect}:", *map(str, strangers)]
    return Finding("warn" if works else "fail", "\n  ".join(lines), " & ".join(fixes))
