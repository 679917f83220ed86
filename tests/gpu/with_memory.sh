#!/usr/bin/env bash
# with_memory.sh GIB COMMAND...: runs COMMAND if the host and every GPU have that much memory in all, and skips if not.
needed_mib=$(($1 * 1024))
shift
host_mib=$(awk '/^MemTotal/ { print int($2 / 1024) }' /proc/meminfo)
gpu_mib=$(nvidia-smi --query-gpu=memory.total --format=csv,noheader,nounits 2>/dev/null | sort -n | head -1)
[[ $gpu_mib =~ ^[0-9]+$ ]] || gpu_mib=$((host_mib / 2)) # an integrated GPU shares the host's
if ((host_mib < needed_mib || gpu_mib < needed_mib)); then
  echo "Skipped: this needs $needed_mib MiB on each side. The host has $host_mib, and the GPU $gpu_mib."
  exit 77
fi
exec "$@"
