// Takes readings from NVML, in this process. It can hang as the driver can.
#pragma once

#include "machine/telemetry.hpp"

namespace shakedown {

Telemetry ask_nvml();

}  // namespace shakedown
