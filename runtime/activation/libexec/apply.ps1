param([string] $Step)

$lines = @(& /bin/sh "$Env:CONDA_PREFIX/libexec/cntk/changes.sh" $Step)
for ($i = 0; $i + 1 -lt $lines.Count; $i += 2) {
    $name, $value = $lines[$i], $lines[$i + 1]
    if ($value -ne '-') {
        [Environment]::SetEnvironmentVariable($name, $value.Substring(1))
    } elseif (Test-Path "Env:$name") {
        Remove-Item "Env:$name"
    }
}
