// Records each file whose kernels the board could not load.
#pragma once

#include "inject/dispatcher.hpp"
#include "protocol/journal.hpp"

namespace shakedown::inject {

void check_kernel_images(Dispatcher& dispatcher, const DeviceFacts& board, Journal& journal);

}  // namespace shakedown::inject
