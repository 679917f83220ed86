# shellcheck shell=bash disable=SC2034,SC2053,SC2154
# Reads nvcc's command line into the variables below.

goal=program # or object, ptx, preprocess, dependencies, archive, device_link, run or version
output=''
output_folder=''
forced_language=''
standard=c++17
optimize_device=''
relocatable=''
relaxed_constexpr=''
verbose=''
dependency_listing=''
inputs=()           # sources, objects, libraries and the linker's flags, in order
include_folders=()  # that the command names
library_folders=()
source_flags=()     # for both the host's and the device's pass over a source
host_flags=()
device_flags=()
dependency_flags=()
run_arguments=()

nvcc_warnings='@(all-warnings|cross-execution-space-call|reorder|default-stream|missing-launch|ext-lambda)*'
options_depth=0
unfinished_host_flag='' # one whose value is the next word

usage() {
  cat <<'END'
Usage: shakedown-cc [nvcc's flags] FILE...

Compiles and links CUDA C++ for Shakedown's simulated GPU, with clang and no CUDA toolkit.
It takes .cu, .cpp, .c, .o, .a and .so files. Each flag also has nvcc's long form.

What to make:  -o -odir -c -dc -dlink -rdc -lib -shared -ptx -E -M -MM -run -run-args
Sources:       -x -I -isystem -include -D -U -std -w -Werror -MD -MMD -MF -MT -MP -optf @FILE
Host code:     -O -g -Xcompiler -Xlinker -l -L --default-stream
Device code:   --use_fast_math -ftz -fmad --expt-relaxed-constexpr
Accepted, with no effect:
               -arch -code -gencode -ccbin -cudart -G -lineinfo -maxrregcount -Xptxas --extended-lambda,
               and the like. The simulated GPU has compute capability 8.0, and findings always name lines.

  --optimize-device-code  Optimize device code fully. It runs faster, but the optimizer may remove a mistake.
  --print-toolchain-file  Print the file to give to cmake --toolchain.
  -v, --verbose           Print each command.
  -V, --version           Print the version of CUDA that is simulated, and the clang in use.

SHAKEDOWN_CLANG names the clang to use, which must be version 14 or later.
END
}

# Gives a flag's short name in `name`.
shorten() {
  case $1 in
    --output-file) name=-o ;;
    --output-directory) name=-odir ;;
    --compile | --device-w | -dw) name=-c ;;
    --device-c) name=-dc ;;
    --device-link) name=-dlink ;;
    --relocatable-device-code) name=-rdc ;;
    --preprocess) name=-E ;;
    --generate-dependencies) name=-M ;;
    --generate-nonsystem-dependencies) name=-MM ;;
    --generate-dependencies-with-compile) name=-MD ;;
    --generate-nonsystem-dependencies-with-compile) name=-MMD ;;
    --generate-dependency-targets) name=-MP ;;
    --dependency-output) name=-MF ;;
    --dependency-target-name) name=-MT ;;
    --include-path) name=-I ;;
    --system-include) name=-isystem ;;
    --pre-include) name=-include ;;
    --define-macro) name=-D ;;
    --undefine-macro) name=-U ;;
    --library) name=-l ;;
    --library-path) name=-L ;;
    --optimize) name=-O ;;
    --debug) name=-g ;;
    --device-debug) name=-G ;;
    --generate-line-info) name=-lineinfo ;;
    --disable-warnings) name=-w ;;
    --compiler-options) name=-Xcompiler ;;
    --linker-options) name=-Xlinker ;;
    --ptxas-options) name=-Xptxas ;;
    --nvlink-options) name=-Xnvlink ;;
    --compiler-bindir) name=-ccbin ;;
    --gpu-architecture) name=-arch ;;
    --gpu-code) name=-code ;;
    --generate-code) name=-gencode ;;
    --options-file) name=-optf ;;
    --machine) name=-m ;;
    --threads) name=-t ;;
    --resource-usage) name=-res-usage ;;
    --verbose) name=-v ;;
    --version) name=-V ;;
    --help) name=-h ;;
    --*) name=${1#-} ;;
    *) name=$1 ;;
  esac
}

takes_value() {
  case $1 in
    -o | -odir | -x | -rdc | -std | -MF | -MT | -I | -isystem | -include | -D | -U | -l | -L | -O | -m | -t | -optf) ;;
    -Xcompiler | -Xlinker | -Xptxas | -Xnvlink | -Xcudafe | -Xfatbin | -ccbin | -cudart | -cudadevrt | -Werror) ;;
    -arch | -code | -gencode | -maxrregcount | -default-stream | -ftz | -fmad | -prec-div | -prec-sqrt | -run-args) ;;
    -diag-suppress | -diag-warn | -diag-error | -split-compile | -dopt | -compress-mode) ;;
    *) return 1 ;;
  esac
}

# Splits text into `words` as a shell would, by its quotes and backslashes, but expands nothing.
split_words() {
  local text
  text=$(xargs printf '%s\n' <<<"$1") || fail "can't split into words: $1"
  words=()
  [[ -z $text ]] || mapfile -t words <<<"$text"
}

# Splits one of nvcc's lists into `items`. A backslash keeps a comma.
split_list() {
  local marked=${1//\\,/$'\1'}
  IFS=, read -r -a items <<<"$marked"
  items=("${items[@]//$'\1'/,}")
}

read_options_file() {
  [[ -f $1 ]] || fail "the options file $1 does not exist"
  ((++options_depth < 16)) || fail "the options file $1 includes itself"
  local words
  split_words "$(<"$1")"
  parse_options "${words[@]}"
  options_depth=$((options_depth - 1))
}

# A flag for the host's compiler. Those that change what a source means must reach the device's pass too.
add_host_flag() {
  if [[ $unfinished_host_flag ]]; then
    apply_value "$unfinished_host_flag" "$1"
    unfinished_host_flag=''
    return
  fi
  case $1 in
    -[IDU] | -isystem | -include) unfinished_host_flag=$1 ;;
    -I?*) apply_value -I "${1#-I}" ;;
    -std=*) standard=${1#*=} ;;
    -[DU]?*) source_flags+=("$1") ;;
    -f?(no-)@(exceptions|rtti|signed-char|unsigned-char) | -stdlib=* | --sysroot=* | --gcc-*)
      source_flags+=("$1")
      host_flags+=("$1")
      ;;
    -Wl,*) inputs+=("$1") ;;
    *) host_flags+=("$1") ;;
  esac
}

add_host_flags() {
  local item items word words
  if [[ $1 == -Wl,* ]]; then items=("$1"); else split_list "$1"; fi
  for item in "${items[@]}"; do
    split_words "$item"
    for word in "${words[@]}"; do add_host_flag "$word"; done
  done
}

# Sets `enabled` from the value of a flag that is true or false.
read_boolean() {
  case $2 in
    true) enabled=1 ;;
    false) enabled='' ;;
    *) fail "$1 takes true or false, not '$2'" ;;
  esac
}

apply_list_item() {
  local words
  case $1 in
    -I | -isystem)
      include_folders+=("$2")
      source_flags+=("$1" "$2")
      ;;
    -include | -D | -U) source_flags+=("$1" "$2") ;;
    -L)
      library_folders+=("$2")
      inputs+=("-L$2")
      ;;
    -l) [[ $2 == @(cudart|cudart_static|cudadevrt) ]] || inputs+=("-l$2") ;;
    -Xlinker)
      split_words "$2"
      inputs+=("${words[@]/#/-Wl,}")
      ;;
    -optf) read_options_file "$2" ;;
    -run-args) run_arguments+=("$2") ;;
  esac
}

apply_value() {
  local item items enabled
  case $1 in
    -o) output=$2 ;;
    -odir) output_folder=$2 ;;
    -x)
      [[ $2 == @(cu|c|c++) ]] || fail "-x takes cu, c++ or c, not '$2'"
      forced_language=${2/cu/cuda}
      ;;
    -std) standard=$2 ;;
    -O) host_flags+=("-O$2") ;;
    -m) [[ $2 == 64 ]] || add_host_flag "-m$2" ;;
    -MF | -MT) dependency_flags+=("$1" "$2") ;;
    -Werror) [[ $2 != *all-warnings* ]] || host_flags+=(-Werror) ;;
    -Xcompiler) add_host_flags "$2" ;;
    -I | -isystem | -include | -D | -U | -L | -l | -Xlinker | -optf | -run-args)
      split_list "$2"
      for item in "${items[@]}"; do apply_list_item "$1" "$item"; done
      ;;
    -default-stream)
      [[ $2 == @(legacy|null|per-thread) ]] || fail "--default-stream takes legacy or per-thread, not '$2'"
      [[ $2 != per-thread ]] || source_flags+=(-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1)
      ;;
    -rdc) read_boolean "$1" "$2" && relocatable=$enabled ;;
    -ftz) read_boolean "$1" "$2" && device_flags+=("-f$([[ $enabled ]] || echo no-)gpu-flush-denormals-to-zero") ;;
    -fmad) read_boolean "$1" "$2" && device_flags+=("-ffp-contract=$([[ $enabled ]] && echo fast || echo off)") ;;
  esac
}

# Takes a flag's short name, and the flag as it was typed.
apply_switch() {
  case $1 in
    -c) goal=object ;;
    -dc) goal=object relocatable=1 ;;
    -dlink) goal=device_link ;;
    -ptx) goal=ptx ;;
    -E) goal=preprocess ;;
    -M | -MM) goal=dependencies dependency_listing=$1 ;;
    -lib) goal=archive ;;
    -run) goal=run ;;
    -link) goal=program ;;
    -V) goal=version ;;
    -h) usage && exit 0 ;;
    -print-toolchain-file) echo "$home/toolchain.cmake" && exit 0 ;;
    -v) verbose=1 ;;
    -shared) inputs+=(-shared) ;;
    -MD | -MMD | -MP) dependency_flags+=("$1") ;;
    -w) source_flags+=(-w) ;;
    -optimize-device-code) optimize_device=1 ;;
    -expt-relaxed-constexpr) relaxed_constexpr=1 && source_flags+=(-D__CUDACC_RELAXED_CONSTEXPR__) ;;
    -extended-lambda | -expt-extended-lambda) source_flags+=(-D__CUDACC_EXTENDED_LAMBDA__) ;;
    -use_fast_math | -use-fast-math) device_flags+=(-fgpu-flush-denormals-to-zero -D__USE_FAST_MATH__) ;;
    -G | -lineinfo | -res-usage | -restrict | -dlto | -src-in-ptx | -extra-device-vectorization | -no-compress) ;;
    -forward-unknown-* | -Wno-deprecated-gpu-targets | -allow-unsupported-compiler | -Wreorder) ;;
    -Wext-lambda-captures-this | -Wdefault-stream-launch | -Wmissing-launch-bounds | -display-error-number) ;;
    -cubin | -fatbin | -optix-ir | -ltoir) fail "$1 asks for code for a real GPU, which only nvcc makes" ;;
    -g) host_flags+=(-g) ;;
    *) forward_to_host "$2" ;;
  esac
}

# CMake gives nvcc the commonest flags of a host compiler with no -Xcompiler.
forward_to_host() {
  case $1 in
    -g[0-3] | -ggdb* | -gdwarf* | -pg | -pthread | -pedantic | -rdynamic | --coverage | -[Wf]?*) add_host_flag "$1" ;;
    *) fail "unknown flag $1. shakedown-cc --help lists the flags, and -Xcompiler passes one to clang." ;;
  esac
}

parse_options() {
  local argument name
  while (($#)); do
    argument=$1
    shift
    case $argument in
      @*) read_options_file "${argument#@}" && continue ;;
      # nvcc's -Werror takes one of its own kinds of warning. Any other is the host compiler's.
      -Werror) [[ ${1:-} != $nvcc_warnings ]] && add_host_flag -Werror && continue ;;
      -Werror=*) [[ ${argument#*=} != $nvcc_warnings ]] && add_host_flag "$argument" && continue ;;
      -*) ;;
      *) inputs+=("$argument") && continue ;;
    esac
    shorten "${argument%%=*}"
    if takes_value "$name"; then
      if [[ $argument == *=* ]]; then
        apply_value "$name" "${argument#*=}"
      else
        (($#)) || fail "$argument needs a value"
        apply_value "$name" "$1"
        shift
      fi
    elif [[ $argument == -[IDULOml]?* && $name != -@(lib|link|lineinfo|ltoir) || $argument == -t[0-9]* ]]; then
      apply_value "${argument:0:2}" "${argument:2}"
    else
      [[ $argument != *=* ]] || name+="=${argument#*=}"
      apply_switch "$name" "$argument"
    fi
  done
}

# Sets `language` to cuda, c++ or c, or to nothing for an input of the linker.
language_of() {
  case $1 in
    -* | *.o | *.obj | *.a | *.so | *.so.[0-9]*) language='' ;;
    *.ptx | *.cubin | *.fatbin) fail "$1 is compiled GPU code. Give shakedown-cc its source instead." ;;
    *.cu) language=${forced_language:-cuda} ;;
    *.cpp | *.cc | *.cxx | *.C) language=${forced_language:-c++} ;;
    *.c) language=${forced_language:-c} ;;
    *)
      [[ $forced_language ]] || fail "can't tell what kind of file $1 is. -x names its language."
      language=$forced_language
      ;;
  esac
}

check_inputs() {
  local input files=0
  for input in "${inputs[@]}"; do
    [[ $input != -* ]] || continue
    [[ -e $input ]] || fail "$input does not exist"
    [[ ! $input -ef $output ]] || fail "the output would replace the input $input"
    files=$((files + 1))
  done
  ((files)) || fail "no input files. shakedown-cc --help says how to use it."
  [[ -z $output || $files == 1 || $goal != @(object|ptx) ]] || fail "-o names one output, but there are $files inputs"
}
