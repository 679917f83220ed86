#!/usr/bin/env bash
# Shows that each exercise about speed marks its starter as slow, and its solution as done. Run it on an idle GPU.
set -euo pipefail
root=$(cd "$(dirname "$(readlink -f "$0")")/.." && pwd)
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"
# shellcheck source=scripts/wheels.sh
source "$root/scripts/wheels.sh"
# shellcheck source=scripts/toolkit.sh
source "$root/scripts/toolkit.sh"
# shellcheck source=scripts/simulator.sh
source "$root/scripts/simulator.sh"
# shellcheck source=scripts/exercises.sh
source "$root/scripts/exercises.sh"

surprises=0

# expect_mark FOLDER FILE MARK
expect_mark() {
  echo "== $1/$2.cu"
  mark_on_gpu "$1/$2.cu" "$exercise_builds/$(exercise_name "$1")-$2" || true
  if [[ $exercise_mark != "$3" ]]; then
    echo "Its mark should have been: $3."
    surprises=$((surprises + 1))
  fi
}

if may_go_without_gpu; then
  say "This benchmark needs a real GPU."
  exit 77
fi
choose_exercise_nvcc
for folder in $(exercise_folders); do
  grep -q expect_speed "$root/$folder/marker.hpp" || continue
  expect_mark "$folder" starter "right but slow"
  expect_mark "$folder" solution "done"
done
((surprises == 0)) || die "$surprises marks were not as they should be."
echo "Every slow starter is marked as slow, and its solution as done."
