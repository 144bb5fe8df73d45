# shellcheck shell=sh
# Takes out of LD_LIBRARY_PATH and PYTHONPATH what activation put in, and nothing else.
# _CNTK_ENV_<name> lists those entries; _CNTK_ENV_EMPTY_<name> marks a variable that was set but
# empty. conda does not pair its hooks, so this must also do no harm when nothing was activated.
# eval only ever sees the names below, never a value.
for _cntk_name in LD_LIBRARY_PATH PYTHONPATH; do
  _cntk_added='' _cntk_list='' _cntk_keep=''
  eval "_cntk_added=\${_CNTK_ENV_$_cntk_name-} _cntk_keep=\${_CNTK_ENV_EMPTY_$_cntk_name-}"
  eval "_cntk_list=\${$_cntk_name-}"
  if [ -n "$_cntk_added" ] && [ -n "$_cntk_list" ]; then
    _cntk_list=":$_cntk_list:"
    while [ -n "$_cntk_added" ]; do
      _cntk_entry=":${_cntk_added%%:*}:"
      _cntk_added=${_cntk_added#*:}
      case $_cntk_list in
        *"$_cntk_entry"*) _cntk_list="${_cntk_list%%"$_cntk_entry"*}:${_cntk_list#*"$_cntk_entry"}" ;;
      esac
    done
    _cntk_list=${_cntk_list#:}
    _cntk_list=${_cntk_list%:}
    if [ -n "$_cntk_list$_cntk_keep" ]; then
      export "$_cntk_name=$_cntk_list"
    else
      unset "$_cntk_name"
    fi
  fi
  unset "_CNTK_ENV_$_cntk_name" "_CNTK_ENV_EMPTY_$_cntk_name"
done

# Gives the compiler's variables their former values, unless the user has changed them since.
for _cntk_name in CC CXX LDSHARED OMPI_CC OMPI_CXX; do
  eval "_cntk_keep=\${_CNTK_ENV_WAS_$_cntk_name-} _cntk_entry=\${$_cntk_name-}"
  case $_cntk_entry in
    cntk-c*)
      case $_cntk_keep in
        -) unset "$_cntk_name" ;;
        '='*) export "$_cntk_name$_cntk_keep" ;;
      esac
      ;;
  esac
  unset "_CNTK_ENV_WAS_$_cntk_name"
done
unset _cntk_name _cntk_added _cntk_list _cntk_keep _cntk_entry
