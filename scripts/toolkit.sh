# shellcheck shell=bash
# Finds a CUDA Toolkit, or installs one. It builds on packages.sh.
: "${root:?}"

oldest_toolkit=12.2

nvcc_on_path() { command -v nvcc; }

find_nvcc() {
  local nvcc version installed
  mapfile -t installed < <(printf '%s\n' /usr/local/cuda-*/bin/nvcc | sort -rV)
  for nvcc in "${CUDACXX:-}" "$(nvcc_on_path)" {"${CUDA_HOME:-}","${CUDA_PATH:-}",/usr/local/cuda}/bin/nvcc \
    "${installed[@]}" /opt/cuda/bin/nvcc "$root/.deps/cuda/bin/nvcc"; do
    [[ -x $nvcc ]] || continue
    version=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\).*/\1/p')
    [[ -z $version ]] && say "Passing over $nvcc: it won't tell its version." && continue
    at_least "$version" "$oldest_toolkit" && echo "$nvcc" && return
    say "Passing over $nvcc: CUDA $version is older than $oldest_toolkit."
  done
  return 1
}

# The newest CUDA that the driver runs, or nothing.
driver_cuda_version() { { timeout 60 nvidia-smi || true; } 2>/dev/null | sed -n 's/.*CUDA Version: \([0-9.]*\).*/\1/p'; }

suits() { at_least "$1" "$oldest_toolkit" && at_least "$2" "$1"; }

# NVIDIA's own repository, and JetPack's, offer the toolkit in parts, none of which needs a driver.
install_toolkit_parts() {
  local suffix
  for suffix in $(apt-cache pkgnames cuda-nvcc- | sed -n 's/^cuda-nvcc-\([0-9]*-[0-9]*\)$/\1/p' | sort -rV); do
    suits "${suffix/-/.}" "$1" || continue
    apt_install cuda-{cudart-dev,nvrtc-dev,nvtx,nvcc}-"$suffix" || return
    apt_install "libnvjitlink-$suffix" || say "Without nvJitLink, jitLtoLinking is waived."
    apt_install "cuda-cupti-$suffix" || say "Without CUPTI, all works but emulation and the audit."
    return
  done
  return 1
}

install_toolkit() {
  local newest
  newest=$(driver_cuda_version)
  newest=${newest:-13.99}
  if can_use_apt; then
    apt_update
    install_toolkit_parts "$newest" && return
    suits "$(apt_candidate nvidia-cuda-toolkit | cut -d. -f1,2)" "$newest" && apt_install nvidia-cuda-toolkit && return
  fi
  conda_install cuda "cuda-version>=$oldest_toolkit,<=$newest" cuda-{nvcc-impl,cudart-dev,cudart-static,driver-dev,nvrtc-dev,cupti} \
    libnvjitlink
}
