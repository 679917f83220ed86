# shellcheck shell=bash
# ./quickstart exercise: lists, builds and marks the exercises. It builds on packages.sh, toolkit.sh and simulator.sh.
: "${root:?}"

exercise_builds=$root/build/exercises

exercise_usage() {
  cat <<'TEXT'
Usage: ./quickstart exercise                  list the exercises, and the state of each
       ./quickstart exercise NAME             build your answer, and mark it
       ./quickstart exercise NAME --hint [N]  show the first hint, or hint N
       ./quickstart exercise NAME --solution  build the solution, and mark that
TEXT
}

# Prints each exercise's folder, from the top of the repository, in the order of the learning path.
exercise_folders() {
  local lesson
  sed -En 's|^\|.*\(\.\./(samples/[^)]*)/README\.md\).*|\1|p' "$root/docs/samples.md" | while read -r lesson; do
    if [[ -d $root/$lesson/exercise ]]; then echo "$lesson/exercise"; fi
  done
}

exercise_name() { basename "$(dirname "$1")"; }

# A mark is saved with the checksum of the answer that earned it.
exercise_state() {
  local answer=$root/$1/answer.cu saved
  saved=$exercise_builds/$(exercise_name "$1").mark
  if [[ ! -f $answer ]]; then
    echo "not started"
  elif [[ -f $saved && $(sed -n 1p "$saved") == "$(cksum <"$answer")" ]]; then
    sed -n 2p "$saved"
  else
    echo "not marked yet"
  fi
}

list_exercises() {
  local folder name state next=""
  printf '%-20s%-18s%s\n' exercise state task
  for folder in $(exercise_folders); do
    name=$(exercise_name "$folder")
    state=$(exercise_state "$folder")
    printf '%-20s%-18s%s\n' "$name" "$state" "$(sed -n '1s|^// ||p' "$root/$folder/starter.cu")"
    if [[ -z $next && $state != "done" ]]; then next=$name; fi
  done
  if [[ -n $next ]]; then echo -e "\nNext: ./quickstart exercise $next"; else echo -e "\nYou have been through them all."; fi
}

# show_hint FOLDER NUMBER
show_hint() {
  local hints=$root/$1/hints.md count
  count=$(grep -c '^[0-9]\.' "$hints")
  if [[ $2 != [1-9] ]] || (($2 > count)); then
    say "This exercise has hints 1 to $count. Its solution is $1/solution.cu."
    return 64
  fi
  awk -v wanted="$2." '/^[0-9]\./ { number = $1 } number == wanted' "$hints"
  if (($2 < count)); then echo "For the next hint, use --hint $(($2 + 1))."; else echo "The solution is $1/solution.cu."; fi
}

# Sets exercise_nvcc to the command that compiles for this machine's GPU.
choose_exercise_nvcc() {
  local nvcc
  has g++ || apt_install g++ || die "Please install g++, which nvcc needs."
  survey_machine
  nvcc=$(find_nvcc) || nvcc=$(provide_nvcc) || exit
  exercise_nvcc=("$nvcc" -std=c++17 -O2 -lineinfo -Wno-deprecated-gpu-targets)
  # For a GPU that is newer than nvcc, the default architecture serves: it includes PTX.
  if grep -qx "sm_${oldest_gpu:-}" < <("$nvcc" --list-gpu-code); then exercise_nvcc+=("-arch=sm_$oldest_gpu"); fi
}

# build_and_mark SOURCE PROGRAM ARGUMENT COMPILER...: sets exercise_mark, and returns the status that samples/marking.hpp defines.
build_and_mark() {
  local status=0
  mkdir -p "$exercise_builds"
  rm -f "$2"
  if ! (cd "$root" && "${@:4}" "$1" -o "$2"); then
    exercise_mark="does not compile"
    return 1
  fi
  (cd "$root" && timeout --foreground 60 "$2" ${3:+"$3"}) || status=$?
  case $status in
    0) exercise_mark="done" ;;
    1) exercise_mark="wrong" ;;
    2) exercise_mark="right but slow" ;;
    3 | 64) exercise_mark="not marked yet" ;;
    *)
      if ((status == 124)); then
        echo "WRONG: it was still running after a minute. Does a loop never end?"
      else
        echo "WRONG: it crashed, with exit status $status. Does host code read through a pointer to device memory?"
      fi
      exercise_mark="wrong"
      return 1
      ;;
  esac
  return "$status"
}

# mark_simulated SOURCE PROGRAM [ARGUMENT]
mark_simulated() {
  local compiler
  compiler=$(provide_simulator) || exit
  build_and_mark "$1" "$2-simulated" "${3:-}" "$compiler" -std=c++17 -O2
}

# mark_on_gpu SOURCE PROGRAM
mark_on_gpu() { build_and_mark "$1" "$2" "" "${exercise_nvcc[@]}"; }

# mark_on_both SOURCE PROGRAM: the real GPU judges speed, and whatever the simulated one can't compile or run.
mark_on_both() {
  local status=0 simulated_mark=""
  choose_exercise_nvcc
  if provide_clang; then
    echo "On the simulated GPU, which checks for races and overruns:"
    mark_simulated "$1" "$2" --untimed || true
    simulated_mark=$exercise_mark
    echo -e "\nOn this machine's GPU:"
  else
    say "There is no clang 14 or later here, so the simulated GPU can't check your answer for races and overruns."
  fi
  mark_on_gpu "$1" "$2" || status=$?
  if [[ $simulated_mark != wrong ]] || ((status == 1)); then return "$status"; fi
  echo -e "\nWRONG: the simulated GPU found a fault, which this machine's GPU did not show in this run."
  exercise_mark="wrong"
  return 1
}

# mark_exercise SOURCE PROGRAM
mark_exercise() {
  local status=0
  if may_go_without_gpu; then mark_simulated "$1" "$2" || status=$?; else mark_on_both "$1" "$2" || status=$?; fi
  if [[ $exercise_mark == "does not compile" ]]; then echo "WRONG: it does not compile."; fi
  return "$status"
}

# The learner edits a copy of the starter, so that the tests and `git pull` still find the starter as it was.
mark_answer() {
  local answer=$1/answer.cu name checksum status=0
  name=$(exercise_name "$1")
  if [[ ! -f $root/$answer ]]; then
    cp "$root/$1/starter.cu" "$root/$answer"
    sed -n '/^#include/q; s|^// \?||p' "$root/$answer"
    echo -e "\nYour copy of the starter is $answer"
  fi
  echo "Marking $answer"
  checksum=$(cksum <"$root/$answer")
  mark_exercise "$answer" "$exercise_builds/$name" || status=$?
  printf '%s\n' "$checksum" "$exercise_mark" >"$exercise_builds/$name.mark"
  if cmp -s "$root/$1/starter.cu" "$root/$answer"; then
    echo "That is still the starter. Edit $answer, and run this command again. For a hint, add --hint."
  elif ((status == 1 || status == 2)); then
    echo "Edit $answer, and run this command again. For a hint, add --hint."
  fi
  return "$status"
}

exercise() {
  local folder found=""
  case ${1:-} in
    "") list_exercises && return ;;
    -h | --help) exercise_usage && return ;;
  esac
  for folder in $(exercise_folders); do
    if [[ $(exercise_name "$folder") == "$1" ]]; then found=$folder; fi
  done
  if [[ -z $found ]]; then
    say "There is no exercise named '$1'. ./quickstart exercise lists them."
    return 64
  fi
  case $#:${2:-} in
    1:) mark_answer "$found" ;;
    [23]:--hint) show_hint "$found" "${3:-1}" ;;
    2:--solution)
      echo "Marking $found/solution.cu"
      mark_exercise "$found/solution.cu" "$exercise_builds/$1-solution"
      ;;
    *)
      exercise_usage >&2
      return 64
      ;;
  esac
}
