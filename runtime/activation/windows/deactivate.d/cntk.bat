@rem Takes out of PYTHONPATH what activation put in, and nothing else. conda does not pair its hooks.
@if not defined _CNTK_ENV_PYTHONPATH exit /b 0
@set "PYTHONPATH=;%PYTHONPATH%;"
@call set "PYTHONPATH=%%PYTHONPATH:;%_CNTK_ENV_PYTHONPATH%;=;%%"
@set "PYTHONPATH=%PYTHONPATH:~1%"
@if defined PYTHONPATH set "PYTHONPATH=%PYTHONPATH:~0,-1%"
@set "_CNTK_ENV_PYTHONPATH="
@exit /b 0
