@rem Runs the environment's hooks, then prints the variables. A hook's own output goes to stderr.
@echo off
for %%H in (%_CNTK_ENV_HOOKS%) do call %%H 1>&2
"%_CNTK_ENV_PYTHON%" -I -S -c "import json, os; print(json.dumps(dict(os.environ)))"
