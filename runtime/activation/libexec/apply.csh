# source apply.csh, with $_cntk_step set to activate or deactivate.
# The backslash puts expansion off until the command runs, so that csh never parses the path.
set _cntk_script = "$CONDA_PREFIX/libexec/cntk/changes.sh"
set _cntk_lines = ( "`/bin/sh "\$"_cntk_script:q $_cntk_step`" )
while ( $#_cntk_lines >= 2 )
    if ( "x$_cntk_lines[2]" == x- ) then
        unsetenv $_cntk_lines[1]
    else
        setenv $_cntk_lines[1] "$_cntk_lines[2]:s/=//"
    endif
    shift _cntk_lines
    shift _cntk_lines
end
unset _cntk_script _cntk_lines _cntk_step
