// Has the driver load our library into a child, and makes sure that it did.
#pragma once

#include <optional>
#include <string>

#include <shakedown/facts.hpp>
#include <shakedown/result.hpp>

#include "fault.hpp"
#include "journal.hpp"
#include "warden.hpp"

namespace shakedown {

struct Injection {
  std::string library;
  std::optional<DeviceFacts> board;
  std::string board_argument;  // for a runner that the child starts in turn
  bool audit = false;
  std::optional<Fault> fault;

  void check_possible() const;  // throws std::runtime_error
  // Makes the journal, and returns the child's environment.
  Environment prepare(const std::string& journal) const;
};

// Undoes the injection of a runner above us, if there is one.
Environment native_environment();

// Why the library was not at work in the program, if it wasn't.
std::optional<std::string> attachment_problem(const JournalEntries& journal);
// A verdict that was reached natively must not stand as an emulated one.
void demand_attachment(const JournalEntries& journal, Result& result);

}  // namespace shakedown
