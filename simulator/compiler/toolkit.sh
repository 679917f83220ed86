# shellcheck shell=bash disable=SC2053,SC2154
# Keeps NVIDIA's toolkit out of a simulated build, since its licence limits it to NVIDIA's GPUs. A toolkit is known by
# the names of its files, and none of them is opened.

# What a toolkit puts at the top of an include folder, which it may share with other packages.
toolkit_headers='@(cuda*|cub|thrust|cccl|nv|crt|cooperative_groups*|mma.h|cuComplex.h|fatbinary*|Openacc|Openmp'
toolkit_headers+='|cu@(blas|fft|rand|sparse|solver|dnn|pti|file|tensor|obj)*|npp*|nccl*|generated_*_meta.h'
toolkit_headers+='|nv@(rtc|ml|tx|jpeg|blas|perf|vm|JitLink|Fatbin|PTXCompiler|ToolsExt|functional|_decode)*'
toolkit_headers+='|device_@(atomic_functions|double_functions|functions|launch_parameters|types).h*|sm_[0-9][0-9]_*'
toolkit_headers+='|@(driver|surface|texture|vector)_*@(types|functions).h*|math_@(constants|functions).h'
toolkit_headers+='|host_@(config|defines).h|@(builtin|library)_types.h|channel_descriptor.h|common_functions.h)'

toolkit_libraries='@(cuda|culibos|cu@(blas|fft|rand|sparse|solver|dnn|pti|file|tensor|dart|dadevrt|dla)*|npp*|nccl*'
toolkit_libraries+='|nv@(rtc|jpeg|blas|vm|JitLink|fatbin|ptxcompiler|ToolsExt|idia-ml)*)'

# Our own include folder has neither file. From CUDA 13, Thrust and CUB lie in the subfolder cccl.
holds_toolkit() {
  [[ -e $1/crt/host_config.h || -e $1/cuda_device_runtime_api.h ]] ||
    [[ $1 == */cccl?(/) && -e $1/../crt/host_config.h ]]
}

# Writes the overlay of a virtual file system for clang, in which the toolkit's headers are missing from every folder
# that is searched. The rest of such a folder stays in reach, which matters when it is /usr/include.
hide_toolkit() {
  local folder folders entry separator=''
  IFS=: read -r -a folders <<<"${CPATH:-}:${CPLUS_INCLUDE_PATH:-}:${C_INCLUDE_PATH:-}"
  folders+=("${include_folders[@]}" /usr/local/include /usr/include /usr/include/*-linux-*)
  {
    echo '{"version": 0, "roots": ['
    for folder in "${folders[@]}"; do
      [[ $folder == /* ]] || folder=$PWD/$folder
      holds_toolkit "$folder" || continue
      for entry in "$folder"/$toolkit_headers; do
        entry=${entry//\\/\\\\}
        echo "$separator{\"type\": \"file\", \"name\": \"${entry//\"/\\\"}\", \"external-contents\": \"/nonexistent\"}"
        separator=,
      done
    done
    echo ']}'
  } >"$work/overlay.json"
}

# A header can still be reached by its full path, or through a link. So each pass's list of headers is checked too.
# Takes that list, and the output to remove.
refuse_toolkit_headers() {
  local header folder
  [[ -s $1 ]] || return 0
  while IFS= read -r header; do
    folder=${header%/*}
    while [[ $folder ]]; do
      if holds_toolkit "$folder" && [[ ${header#"$folder"/} == $toolkit_headers?(/*) ]]; then
        [[ ! -f $2 ]] || rm -- "$2"
        fail "$header belongs to NVIDIA's CUDA toolkit, which a simulated build may not use"
      fi
      folder=${folder%/*}
    done
  done < <(xargs -d '\n' realpath -q -- <"$1" | grep -v -F -e "$(realpath "$home/include")/" -e /include/c++/ -e /bits/)
}

# nvcc keeps GPU code in sections of these names, with a magic number at the start of each piece.
made_by_nvcc() {
  LC_ALL=C grep -q -a -F -e $'\x50\xed\x55\xba\x01' -e __nv_relfatbin -e __nv_module_id "$1"
}

not_simulated() {
  fail "$1 is not simulated. The simulated GPU has the CUDA runtime, but not the driver API or NVIDIA's libraries."
}

# Takes an input of the linker: a file, or a flag such as -lname.
refuse_toolkit_input() {
  local name=${1##*/} folder folders file words
  case $1 in
    -Wl,*)
      IFS=, read -r -a words <<<"${1#-Wl,}"
      for file in "${words[@]}"; do
        [[ $file != -l* && ! -f $file ]] || refuse_toolkit_input "$file"
      done
      ;;
    -l*)
      [[ ${1#-l} != $toolkit_libraries && ${1#-l:lib} != $toolkit_libraries.* ]] || not_simulated "$1"
      IFS=: read -r -a folders <<<"${LIBRARY_PATH:-}"
      for folder in "${library_folders[@]}" "${folders[@]}" /usr/local/lib; do
        for file in "$folder/lib${1#-l}".{so,a} "$folder/${1#-l:}"; do
          [[ ! -f $file ]] || refuse_toolkit_input "$file"
        done
      done
      ;;
    -*) ;;
    *)
      [[ $name != lib$toolkit_libraries.@(a|so*) ]] || not_simulated "$1"
      ! made_by_nvcc "$1" || fail "$1 holds GPU code that nvcc made. Compile its source with shakedown-cc."
      ;;
  esac
}

note() { echo "shakedown-cc: note: $*" >&2; }

# Takes clang's messages, and says why a header or a name is missing where that is by design.
explain_missing() {
  local messages missing_header="'([^']+)' file not found"
  local missing_name="(undeclared identifier|unknown type name|no template named) "
  missing_name+="'((cuda|cu[A-Z]|CU|tex[123CL]|surf[123C])[A-Za-z0-9_]*)'"
  messages=$(<"$1")
  if [[ $messages =~ $missing_header ]]; then
    local header=${BASH_REMATCH[1]}
    if [[ $header == @(thrust|cub)/* ]]; then
      [[ ! -d $home/thrust ]] || fail "$header is not in Thrust and CUB 1.17.2, which the simulator has"
      fail "$header needs Thrust and CUB, and this build of the simulator was made without them"
    fi
    [[ $header != $toolkit_headers?(/*) ]] || not_simulated "$header"
  elif [[ $messages =~ $missing_name ]]; then
    note "if ${BASH_REMATCH[2]} is spelled right, it is a part of CUDA that is not simulated, such as the driver API"
  elif [[ $messages =~ reference\ to\ __global__\ function.*\ in\ __(global|device)__ ]]; then
    note "launches from device code (dynamic parallelism) are not simulated"
  fi
}
