"""DLLs from outside that Windows takes in place of the environment's."""

from cntk_env import process
from cntk_env.doctor import paths
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding


def check(facts: Facts) -> Finding:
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
    fixes = [
        process.quote("ren", path, path.name + ".old")
        for path in strangers
        if facts.loader.is_system(path)
    ]
    on_path = [path.parent for path in strangers if not facts.loader.is_system(path)]
    fixes += [paths.without(facts, "PATH", on_path)] if on_path else []
    return Finding(
        "warn" if works else "fail",
        "\n  ".join(
            [f"DLLs from outside replace the environment's, {effect}:", *map(str, strangers)]
        ),
        " & ".join(fixes),
    )
