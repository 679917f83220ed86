#include "formats/journal_text.hpp"

#include <shakedown/json.hpp>
#include <shakedown/text.hpp>

#include "protocol/attachment.hpp"
#include "support/escape.hpp"

namespace shakedown {
namespace {

using Kind = JournalEntry::Kind;

bool is_refusal(const JournalEntry& entry) { return entry.kind == Kind::refused || entry.kind == Kind::postponed; }

std::vector<std::string> warnings_of(const Machine& machine, const JournalEntries& journal) {
  std::vector<std::string> warnings;
  for (const JournalEntry& entry : entries_of(journal, Kind::no_code)) {
    warnings.push_back(format("{} has kernels that {} does not support: they are built for {} only.", entry.subject,
                              machine.emulating, entry.detail));
  }
  if (!entries_of(journal, Kind::unguarded).empty()) {
    warnings.emplace_back(
        "Some managed memory could not be closed to the CPU, so a missing synchronize may go unseen.");
  }
  if (!entries_of(journal, Kind::overflow).empty())
    warnings.emplace_back("There were more entries than these lists hold.");
  return warnings;
}

}  // namespace

std::string refusals_text(const JournalEntries& journal) {
  std::string text;
  for (const JournalEntry& entry : journal) {
    if (!is_refusal(entry)) continue;
    text += format("{} {}, {} time{}, for want of {}.\n  Instead: {}.\n",
                   entry.kind == Kind::refused ? "Refused" : "Accepted, as the board does before it fails a copy:",
                   one_line(entry.call), entry.count, entry.count == 1 ? "" : "s", one_line(entry.subject),
                   one_line(entry.detail));
  }
  return text;
}

std::string exec_summary(const Machine& machine, const JournalEntries& journal) {
  const std::string refusals = refusals_text(journal);
  std::string text = format("\nshakedown: EMULATED as {}.\n{}", one_line(machine.emulating),
                            refusals.empty() ? "No call was refused.\n" : refusals);
  for (const std::string& warning : warnings_of(machine, journal)) text += format("Warning: {}\n", one_line(warning));
  const JournalEntries changed = entries_of(journal, Kind::changed);
  if (!changed.empty()) text += "Answers changed:\n";
  for (const JournalEntry& entry : changed)
    text += format("  {:<36}{}\n", one_line(entry.subject), one_line(entry.detail));
  for (const std::string& note : machine.emulation_notes) text += one_line(note) + "\n";
  return text;
}

std::string exec_json(const Machine& machine, const JournalEntries& journal, int exit_code) {
  Json refusals = Json::array();
  Json changed = Json::array();
  for (const JournalEntry& entry : journal) {
    if (entry.kind == Kind::changed) changed.push_back({{"name", entry.subject}, {"answer", entry.detail}});
    if (!is_refusal(entry)) continue;
    refusals.push_back({{"capability", entry.subject},
                        {"call", entry.call},
                        {"count", entry.count},
                        {"postponed", entry.kind == Kind::postponed},
                        {"alternative", entry.detail}});
  }
  const std::optional<std::string> problem = attachment_problem(journal);
  const Json json = {{"format", 1},
                     {"emulating", machine.emulating.empty() ? Json() : Json(machine.emulating)},
                     {"attached", !problem},
                     {"error", problem ? Json(*problem) : Json()},
                     {"exit_code", exit_code},
                     {"refusals", refusals},
                     {"changed", changed},
                     {"warnings", warnings_of(machine, journal)},
                     {"notes", machine.emulation_notes},
                     {"fault_injected", !entries_of(journal, Kind::injected).empty()}};
  return json_text(json, 2) + "\n";
}

}  // namespace shakedown
