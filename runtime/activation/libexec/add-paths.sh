# shellcheck shell=sh
# Puts the private CNTK folders of the environment $_cntk_prefix on LD_LIBRARY_PATH and PYTHONPATH.
# They hold nothing that another program looks for: the rest is found through RUNPATH.
: "${_cntk_prefix:?}"

# One CNTK at a time. This also makes a second activation, and `--stack`, add nothing twice.
# shellcheck source=../deactivate.d/cntk.sh
. "$_cntk_prefix/etc/conda/deactivate.d/cntk.sh"

_cntk_prepend() { # NAME ENTRY; eval sees the name, never a value
  _cntk_list='' _cntk_set='' _cntk_added=''
  eval "_cntk_list=\${$1-} _cntk_set=\${$1+1} _cntk_added=\${_CNTK_ENV_$1-}"
  case ":$_cntk_list:" in *":$2:"*) return 0 ;; esac
  if [ -n "$_cntk_set" ] && [ -z "$_cntk_list" ]; then export "_CNTK_ENV_EMPTY_$1=1"; fi
  export "$1=$2${_cntk_list:+:$_cntk_list}" "_CNTK_ENV_$1=$2:$_cntk_added"
}

_cntk_prepend LD_LIBRARY_PATH "$_cntk_prefix/lib/cntk/lib"
_cntk_prepend PYTHONPATH "$_cntk_prefix/lib/cntk/python"

# Written by `cntk-env source link`: the format's version, then a clone's bindings/python.
if [ -r "$_cntk_prefix/etc/cntk/source-link" ] &&
  { read -r _cntk_clone && IFS='' read -r _cntk_clone; } <"$_cntk_prefix/etc/cntk/source-link"; then
  _cntk_prepend LD_LIBRARY_PATH "$_cntk_prefix/lib/cntk/deps" # a clone opens libmpi.so.12 by name
  _cntk_prepend LD_LIBRARY_PATH "$_cntk_clone/cntk/libs"
  _cntk_prepend PYTHONPATH "$_cntk_clone"
fi

_cntk_replace() { # NAME VALUE; it keeps the former value after a "=", or "-" if there was none
  eval "_cntk_list=\${$1+\"=\$$1\"}"
  export "_CNTK_ENV_WAS_$1=${_cntk_list:--}" "$1=$2"
}

# With cntk-build-stack. Or Python would build an extension with the system's gcc and --sysroot=/, and
# the mpic++ on PATH, which is Open MPI's, would have the other string ABI. conda's own way to set
# variables will not do: it leaves them empty at the end, and an empty CC breaks every later build.
if [ -x "$_cntk_prefix/bin/cntk-cc" ] && [ -d "$_cntk_prefix/lib/cntk/build/mpi" ]; then
  _cntk_replace CC cntk-cc
  _cntk_replace CXX cntk-c++
  _cntk_replace LDSHARED "cntk-cc -pthread -shared"
  _cntk_replace OMPI_CC cntk-cc
  _cntk_replace OMPI_CXX "cntk-c++ -w"
fi

unset -f _cntk_prepend _cntk_replace
unset _cntk_prefix _cntk_list _cntk_set _cntk_added _cntk_clone
