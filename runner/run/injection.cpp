#include "run/injection.hpp"

#include <unistd.h>

#include <shakedown/platform.hpp>
#include <shakedown/text.hpp>

#include "protocol/attachment.hpp"
#include "protocol/settings.hpp"

namespace shakedown {
namespace {

using Kind = JournalEntry::Kind;

}  // namespace

void Injection::check_possible() const {
  // The driver would ignore the path, and run the program natively.
  if (access(library.c_str(), R_OK) != 0) throw std::runtime_error(format("the library {} is missing", library));
  const std::string current = environment_text(injection_variable);
  if (current.empty() || is_our_library(current)) return;
  throw std::runtime_error(
      format("{} already names {}: a profiler and emulation can't run together", injection_variable, current));
}

Environment Injection::prepare(const std::string& journal) const {
  create_journal(journal);
  return {{injection_variable, library},         {journal_variable, journal},
          {board_name_variable, board_argument}, {board_facts_variable, board ? facts_text(*board) : ""},
          {audit_variable, audit ? "1" : ""},    {injected_error_variable, error ? error->text() : ""}};
}

void demand_attachment(const JournalEntries& journal, Result& result) {
  const std::optional<std::string> problem = attachment_problem(journal);
  if (!problem) return;
  const bool never_got_that_far = result.status == Status::failed || contains(result.missing, "gpu");
  if (never_got_that_far && entries_of(journal, Kind::error).empty()) return;
  result.fail(Cause::setup, "Shakedown's library did not attach: " + *problem);
}

}  // namespace shakedown
