from placing import IS_FOR_WINDOWS, LIBRARY, PREFIX, place, write

hooks = PREFIX / "etc/conda"
if IS_FOR_WINDOWS:
    place(hooks, "activation/windows/*activate.d")
    for hook in hooks.glob("*/cntk.bat"):
        write(hook, hook.read_text("utf-8"), line_end="\r\n")
else:
    place(hooks, "activation/*activate.d")
    place(PREFIX / "libexec/cntk", "activation/libexec/*")
modules = [f"inside/{name}.py" for name in ("__init__", "feedforward", "layers")]
place(LIBRARY / "lib/cntk/python/cntk_check", *modules)
place(PREFIX / "share/cntk", "activation/starter.ipynb")
