// Gives the program the board's answers to its queries.
#pragma once

#include "inject/dispatcher.hpp"
#include "protocol/journal.hpp"

namespace shakedown::inject {

void change_answers(Dispatcher& dispatcher, const DeviceFacts& board, Journal& journal);

}  // namespace shakedown::inject
