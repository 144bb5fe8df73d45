# Takes out of PYTHONPATH what activation put in, and nothing else. conda does not pair its hooks.
if ($Env:_CNTK_ENV_PYTHONPATH) {
    $Env:PYTHONPATH = @("$Env:PYTHONPATH".Split(';') -ne $Env:_CNTK_ENV_PYTHONPATH) -join ';'
    if (-not $Env:PYTHONPATH) { $Env:PYTHONPATH = $null }
    $Env:_CNTK_ENV_PYTHONPATH = $null
}
