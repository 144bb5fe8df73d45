"""The hook makes the check importable."""

import os
import subprocess
import sys

os.environ.update(CONDA_PREFIX=sys.prefix, CNTK_ENV_SKIP_CHECK="1")
with open("steps.bat", "w") as steps:
    steps.write('call "%CONDA_PREFIX%\\etc\\conda\\activate.d\\cntk.bat"\n')
    steps.write('"%CONDA_PREFIX%\\python.exe" -c "import cntk_check"\n')
    steps.write("exit %ERRORLEVEL%\n")
subprocess.check_call(["cmd", "/c", "steps.bat"])
