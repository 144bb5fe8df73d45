#!/bin/sh
# first-check.sh PREFIX
# Starts the first-activation check, unless this user has seen its result on this host for these
# packages and this driver. That usual case uses only builtins: it runs on every activation.
case ${CNTK_ENV_SKIP_CHECK:-0} in 0) ;; *) exit 0 ;; esac
exec </dev/null >&2
prefix=$1

# conda also activates in the middle of an install, before it has recorded the packages.
if [ -d "$prefix/conda-meta" ]; then
  records=$prefix/conda-meta ending=.json
else
  for records in "$prefix"/lib/python*/site-packages; do ending=.dist-info; done
fi
for installed in "$records"/cntk?[cg]pu?stack-*"$ending"; do
  [ -e "$installed" ] || exit 0
done

read -r host </proc/sys/kernel/hostname
checks=${CNTK_ENV_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/cntk-env}/checks
folder=$checks/$host$prefix
# A container gets a new host name each time that it starts.
if [ -e /.dockerenv ] || [ -e /run/.containerenv ] || [ "${container+set}${KUBERNETES_SERVICE_HOST+set}" ]; then
  [ -e "$folder" ] || folder=$checks/.container$prefix
fi

state="visible=${CUDA_VISIBLE_DEVICES-all}"
for file in "$records"/*cntk*"$ending" "$records"/numpy-[0-9]*"$ending"; do
  state="$state ${file##*/}"
done
if [ -r /proc/driver/nvidia/version ]; then
  read -r module </proc/driver/nvidia/version
  state="$state $module"
fi
for file in /proc/driver/nvidia/gpus/*/information; do
  [ ! -r "$file" ] || { read -r model <"$file" && state="$state $model"; }
done
# The driver's version is part of its library's file name. In WSL2, its folder is named anew.
for file in /usr/lib/wsl/drivers/nv*; do
  [ ! -e "$file" ] || state="$state ${file##*/}"
done
folders=${LD_LIBRARY_PATH-}:/usr/lib/x86_64-linux-gnu:/usr/lib64:/usr/lib/wsl/lib:/usr/local/nvidia/lib64:
while [ -n "$folders" ]; do
  for file in "${folders%%:*}"/libcuda.so.*; do
    [ ! -e "$file" ] || state="$state ${file##*/}"
  done
  folders=${folders#*:}
done
for file in /dev/nvidia[0-9]*; do
  [ ! -e "$file" ] || state="$state $file"
done

# An environment that was made anew at the same path is newer than the record.
# shellcheck disable=SC3013 # dash, bash and busybox all have -nt
if [ -r "$folder/.latest" ] && ! [ "$installed" -nt "$folder/.latest" ]; then
  IFS='' read -r latest <"$folder/.latest"
  [ "$latest" != "$state" ] || exit 0
fi

exec "$prefix/bin/cntk-env" first-check --prefix "$prefix" --state "$state"
