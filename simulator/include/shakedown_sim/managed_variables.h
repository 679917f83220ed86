// __managed__ variables, which clang lacks for CUDA. Each is a __device__ variable whose host copy lies in a section of
// its own. The runtime is told of that section, and lets kernels use the host copies.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA and the linker choose these names
#ifdef __CUDA_ARCH__
#define __managed__ __attribute__((device))
#else
#define __managed__ __attribute__((device, section("shakedown_managed")))

extern "C" {
// The linker defines these only if the section exists.
extern char __start_shakedown_managed[] __attribute__((weak, visibility("hidden")));
extern char __stop_shakedown_managed[] __attribute__((weak, visibility("hidden")));
__attribute__((visibility("default"))) void __shakedown_register_managed_variables(const void* first, const void* end);
}

__attribute__((constructor(101))) static void __shakedown_find_managed_variables() {
  __shakedown_register_managed_variables(__start_shakedown_managed, __stop_shakedown_managed);
}
#endif
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
