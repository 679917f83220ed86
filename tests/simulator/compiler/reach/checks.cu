// One file for all the checks, since each file costs a second to compile.
#include "atomics.cuh"
#include "copies.cuh"
#include "groups.cuh"
#include "language.cuh"
#include "matrices.cuh"
