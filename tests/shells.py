"""One scenario in each shell's own words. Paths reach it through variables, never as text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shell:
    command: tuple[str, ...]
    hook_name: str
    extension: str
    start: str  # loads $HOOK, the client's shell integration
    variable: str = '"${}"'
    assign: str = 'export {}="{}"'
    unset: str = "unset {}"
    source: str = ". {}"
    execute: str = "{}"

    def record(self, name):
        return self.execute.format(f"/bin/sh -c 'env -0 >{name}.env'")


POSIX = 'set -eu; . "$HOOK"'
SHELLS = {
    "bash": Shell(("bash",), "bash", "sh", POSIX),
    "dash": Shell(("dash",), "posix", "sh", POSIX),
    "zsh": Shell(("zsh", "-f"), "zsh", "sh", '. "$HOOK"; set -eu'),
    "fish": Shell(
        ("fish", "--no-config"),
        "fish",
        "fish",
        'source "$HOOK"',
        assign='set -gx {} "{}"',
        unset="set -e {}",
        source="source {}",
    ),
    "tcsh": Shell(
        ("tcsh", "-f"),
        "tcsh",
        "csh",
        'set prompt = "> "\nsource "$HOOK"',
        variable='"${{{}}}"',
        assign='setenv {} "{}"',
        unset="unsetenv {}",
        source="source {}",
    ),
    "pwsh": Shell(
        ("pwsh", "-NoProfile", "-NonInteractive", "-File"),
        "powershell",
        "ps1",
        "$ErrorActionPreference = 'Stop'; . $Env:HOOK",
        variable="$Env:{}",
        assign='$Env:{} = "{}"',
        unset="Remove-Item Env:{}",
        execute="& {}",
    ),
}
