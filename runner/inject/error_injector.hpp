// Makes one chosen call fail, or lists the kinds of call that the audit could make fail.
#pragma once

#include "inject/dispatcher.hpp"
#include "protocol/injected_error.hpp"
#include "protocol/journal.hpp"

namespace shakedown::inject {

void inject_error(Dispatcher& dispatcher, const InjectedError& error, Journal& journal);
void record_calls(Dispatcher& dispatcher, Journal& journal);

}  // namespace shakedown::inject
