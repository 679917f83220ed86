#include "injection.hpp"

#include <unistd.h>

#include <shakedown/platform.hpp>
#include <shakedown/text.hpp>

#include "settings.hpp"

namespace shakedown {
namespace {

using Kind = JournalEntry::Kind;

bool is_ours(const std::string& library) { return contains(library, "libshakedown_inject"); }

}  // namespace

void Injection::check_possible() const {
  // The driver would ignore the path, and run the program natively.
  if (access(library.c_str(), R_OK) != 0) throw std::runtime_error(format("the library {} is missing", library));
  const std::string current = environment_text(injection_variable);
  if (current.empty() || is_ours(current)) return;
  throw std::runtime_error(
      format("{} already names {}: a profiler and emulation can't run together", injection_variable, current));
}

Environment Injection::prepare(const std::string& journal) const {
  create_journal(journal);
  return {{injection_variable, library},         {journal_variable, journal},
          {board_name_variable, board_argument}, {board_facts_variable, board ? facts_text(*board) : ""},
          {audit_variable, audit ? "1" : ""},    {fault_variable, fault ? fault->text() : ""}};
}

Environment native_environment() {
  Environment changes{{board_name_variable, ""}, {board_facts_variable, ""}};
  if (is_ours(environment_text(injection_variable))) changes.emplace_back(injection_variable, "");
  return changes;
}

std::optional<std::string> attachment_problem(const JournalEntries& journal) {
  if (const JournalEntries errors = entries_of(journal, Kind::error); !errors.empty()) return errors.front().detail;
  if (!entries_of(journal, Kind::attached).empty()) return std::nullopt;
  return format("the program never started CUDA on a GPU, or did so without {} in its environment", injection_variable);
}

void demand_attachment(const JournalEntries& journal, Result& result) {
  const std::optional<std::string> problem = attachment_problem(journal);
  if (!problem) return;
  const bool never_got_that_far = result.status == Status::failed || contains(result.missing, "gpu");
  if (never_got_that_far && entries_of(journal, Kind::error).empty()) return;
  result.fail(Cause::setup, "Shakedown's library did not attach: " + *problem);
}

}  // namespace shakedown
