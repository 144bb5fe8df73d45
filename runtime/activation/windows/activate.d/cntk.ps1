# One CNTK at a time. This also makes a second activation, and --stack, add nothing twice.
& "$Env:CONDA_PREFIX\etc\conda\deactivate.d\cntk.ps1"
$Env:_CNTK_ENV_PYTHONPATH = "$Env:CONDA_PREFIX\Library\lib\cntk\python"
$Env:PYTHONPATH = ($Env:_CNTK_ENV_PYTHONPATH, $Env:PYTHONPATH | Where-Object { $_ }) -join ';'
if (Test-Path -LiteralPath "$Env:CONDA_PREFIX\Scripts\cntk-env.exe") {
    & {
        # Windows PowerShell can take a program's stderr for an error.
        $ErrorActionPreference = 'Continue'
        & "$Env:CONDA_PREFIX\Scripts\cntk-env.exe" first-check --prefix $Env:CONDA_PREFIX
    }
}
