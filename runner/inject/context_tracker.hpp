// Counts the references to contexts, to tell the other handlers which release frees the program's memory.
#pragma once

#include "inject/handler.hpp"
#include "protocol/journal.hpp"

namespace shakedown::inject {

class ContextTracker : Handler {
 public:
  ContextTracker(Dispatcher& dispatcher, Journal& journal);

 private:
  int references_ = 0;
  bool made_a_context_ = false;
};

}  // namespace shakedown::inject
