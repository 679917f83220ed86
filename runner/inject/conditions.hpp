// Ties the conditions in the table of features to events.
#pragma once

#include "board/features.hpp"
#include "inject/events.hpp"

namespace shakedown::inject {

bool holds(Condition condition, const Event& event, const DeviceFacts& board);

}  // namespace shakedown::inject
