# For Shakedown's own test build only. docs/adding-a-sample.md explains these commands.
plant_bug(nan_in_one_sm "#include \"diagnosis.hpp\""
  "#include <mma.h>
  __device__ float first_sum() { unsigned sm; asm(\"mov.u32 %0, %%smid;\" : \"=r\"(sm)); return sm == 1 ? nanf(\"\") : 0; }
  #define fill_fragment(sums, zero) fill_fragment(sums, first_sum())
  #include \"diagnosis.hpp\""
  FAILS_WITH "wrong, on 1 SM. First, SM 1 gave NaN")

try_sizes(problems 1)

racecheck_first_launches(1 BECAUSE "each takes seconds, and both loads write shared memory only in Inputs::fetch")
