# source apply.fish activate|deactivate
set -l lines (/bin/sh "$CONDA_PREFIX/libexec/cntk/changes.sh" $argv[1])
while set -q lines[2]
    if test "$lines[2]" != -
        set -gx $lines[1] (string sub -s 2 -- $lines[2])
    else if set -qg $lines[1]
        set -eg $lines[1]
    end
    set -e lines[1..2]
end
true
