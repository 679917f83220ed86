// The environment by which the runner sets up the injected library. The board's facts go in `board_facts_variable`.
#pragma once

namespace shakedown {

inline constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";  // the driver loads this at cuInit
inline constexpr const char* journal_variable = "SHAKEDOWN_JOURNAL";
inline constexpr const char* audit_variable = "SHAKEDOWN_AUDIT";
inline constexpr const char* injected_error_variable = "SHAKEDOWN_FAULT";

// Of a program that the library could not attach to, and of `shakedown exec` then.
inline constexpr int exit_not_emulated = 125;

}  // namespace shakedown
