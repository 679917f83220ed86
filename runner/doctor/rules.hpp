// The doctor's rules. Each returns what it finds, which is mostly nothing. diagnosis.cpp says when each one applies.
#pragma once

#include <optional>
#include <string>

#include "doctor/diagnosis.hpp"

namespace shakedown::rules {

// visibility_rules.cpp: which GPUs this process was given.
Findings no_gpu(const Examination& examination);
Findings wrong_visible_devices(const Examination& examination);
Findings mig_mode(const Examination& examination);
Findings missing_gpus(const Examination& examination);
Findings gpus_not_for_cuda(const Examination& examination);

// library_rules.cpp: the driver's libraries.
Findings wrong_library(const Examination& examination);
Findings wrong_version(const Examination& examination);
Findings nvml_mismatch(const Examination& examination);
Findings wsl_start(const Examination& examination);

// kernel_rules.cpp: the driver's modules and device nodes.
Findings denied_node(const Examination& examination);
Findings missing_module(const Examination& examination);
Findings wrong_module(const Examination& examination);
Findings missing_node(const Examination& examination);
Findings failed_gpu_start(const Examination& examination);
Findings broken_uvm(const Examination& examination);
bool module_cannot_drive(const PciGpu& gpu, const System& system);

// jetson_rules.cpp
Findings missing_nvgpu_part(const Examination& examination);
Findings low_clock(const Examination& examination);
bool uses_nvgpu(const HostPlatform& platform);  // as Orin does. Thor has the same modules as a discrete GPU

// error_rules.cpp: what follows from the error that a call returned.
Findings no_answer(const Examination& examination);
Findings known_start_error(const Examination& examination);
Findings unexplained_start(const Examination& examination);
Findings failed_trials(const Examination& examination);

// health_rules.cpp: a GPU that runs, and is not sound.
Findings bad_memory(const Examination& examination);
Findings slowdown(const Examination& examination);
Findings expiring_licence(const Examination& examination);
Findings hardware_xids(const Examination& examination);

}  // namespace shakedown::rules
