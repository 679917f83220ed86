// What the injected library did to a program, for people and as JSON.
#pragma once

#include <string>

#include "protocol/journal.hpp"
#include "report/report.hpp"

namespace shakedown {

// The refused calls alone. Empty if there are none.
std::string refusals_text(const JournalEntries& journal);

std::string exec_summary(const Machine& machine, const JournalEntries& journal);
std::string exec_json(const Machine& machine, const JournalEntries& journal, int exit_code);

}  // namespace shakedown
