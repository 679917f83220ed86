// The doctor's rules. Each returns what it finds, which is mostly nothing. diagnosis.cpp says when each one applies.
#pragma once

#include "doctor/diagnosis.hpp"

namespace shakedown::rules {

// start_rules.cpp
Findings no_answer(const Examination& examination);
Findings no_gpu(const Examination& examination);
Findings wrong_library(const Examination& examination);
Findings error_with_one_cause(const Examination& examination);
Findings wrong_version(const Examination& examination);
Findings denied_node(const Examination& examination);
Findings missing_module(const Examination& examination);
Findings mig_mode(const Examination& examination);
Findings wrong_visible_devices(const Examination& examination);
Findings unexplained_start(const Examination& examination);

// running_rules.cpp
Findings unseen_visible_devices(const Examination& examination);
Findings lost_gpu(const Examination& examination);
Findings failed_trials(const Examination& examination);
Findings low_clock(const Examination& examination);
Findings nvml_mismatch(const Examination& examination);

}  // namespace shakedown::rules
