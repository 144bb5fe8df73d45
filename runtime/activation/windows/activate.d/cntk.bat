@rem One CNTK at a time. This also makes a second activation, and --stack, add nothing twice.
@call "%CONDA_PREFIX%\etc\conda\deactivate.d\cntk.bat"
@set "_CNTK_ENV_PYTHONPATH=%CONDA_PREFIX%\Library\lib\cntk\python"
@if defined PYTHONPATH set "PYTHONPATH=;%PYTHONPATH%"
@set "PYTHONPATH=%_CNTK_ENV_PYTHONPATH%%PYTHONPATH%"
@if exist "%CONDA_PREFIX%\Scripts\cntk-env.exe" "%CONDA_PREFIX%\Scripts\cntk-env.exe" first-check --prefix "%CONDA_PREFIX%" <nul
@exit /b 0
