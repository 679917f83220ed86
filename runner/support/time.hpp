// Times as text.
#pragma once

#include <string>

namespace shakedown {

std::string utc_now();  // "2026-01-31T23:59:59Z"

}  // namespace shakedown
