#include "report/padded_report.hpp"

#include <algorithm>

#include <shakedown/json.hpp>
#include <shakedown/text.hpp>

#include "support/bounded_log.hpp"

namespace shakedown {
namespace {

constexpr std::size_t room_for_digits = 40;  // for a tally's four counts to grow

std::string padded(std::string item, std::size_t size) {
  item.resize(std::max(size, item.size()), ' ');
  return item;
}

// A list's items are parted by commas. In `running`, each slot but the last ends in one, so that any slot but the last
// can be blank. In the other lists, each item but the first begins with one, so that more can follow.
std::string slot_text(const std::string& job, bool is_last) {
  return job.empty() ? "" : "\n    " + job + (is_last ? "" : ",");
}
std::string later_item(const std::string& json) { return ",\n    " + json; }

// The next full save has the rest of a failure that is too long for a patch.
std::string failure_item(Result result) {
  if (const std::string whole = later_item(json_text(result)); whole.size() <= disk_block / 2) return whole;
  result.timelines = {};
  result.metrics = {};
  result.explanation = result.explanation.substr(0, std::min<std::size_t>(result.explanation.find('\n'), 100));
  for (std::string* text : {&result.message, &result.known_failure, &result.cure}) *text = shortened(*text, 100);
  result.log = shortened(result.log, 200);
  return later_item(json_text(result));
}

}  // namespace

std::optional<PaddedReport::Space> PaddedReport::Space::take(std::size_t wanted) {
  const std::size_t left_in_block = disk_block - offset % disk_block;
  const std::size_t skipped = wanted <= left_in_block ? 0 : left_in_block;
  if (wanted > disk_block || skipped + wanted > size) return std::nullopt;
  offset += skipped + wanted;
  size -= skipped + wanted;
  return Space{offset - wanted, wanted};
}

// An item that is larger than a block gets an empty Space, which no patch fits.
PaddedReport::Space PaddedReport::append_item(std::string& text, const std::string& item, std::size_t size) {
  const Space space = Space{text.size(), 2 * disk_block}.take(std::max(size, item.size())).value_or(Space{text.size()});
  text.resize(space.offset, ' ');
  text += padded(item, space.size);
  return space;
}

PaddedReport::Space PaddedReport::append_blank(std::string& text, std::size_t size) {
  text.append(size, ' ');
  return {text.size() - size, size};
}

PaddedReport::PaddedReport(const Report& report, std::string& text)
    : results_seen_(report.results.size()), slot_jobs_(std::max(report.options.jobs, report.running.size())) {
  // The room grows with the report, so that it runs out ever more rarely.
  const std::size_t room = std::clamp<std::size_t>(report.results_json().size(), 64 << 10, 8 << 20);
  text = report.head_json() + "  \"tallies\": [";
  for (const auto& [place, tally] : report.tallies) {
    const std::string item = later_item(tally_json(place, tally));
    const std::string first = " " + item.substr(1);
    tallies_[place] = append_item(text, tallies_.empty() ? first : item, item.size() + room_for_digits);
  }
  // By the third round, every sample has its tally.
  const bool has_every_tally = !report.results.empty() && report.results.back().attempt > 2;
  room_for_tallies_ = append_blank(text, tallies_.empty() || has_every_tally ? 0 : room / 2);

  text += "\n  ],\n  \"running\": [";
  slot_jobs_ = slots_for(report.running);
  std::size_t slot_size = 128;
  for (const std::string& job : slot_jobs_) slot_size = std::max(slot_size, 2 * job.size());
  for (const std::string& job : slot_jobs_) {
    slots_.push_back(append_item(text, slot_text(job, &job == &slot_jobs_.back()), std::min(slot_size, disk_block)));
  }

  text.append("\n  ],\n  \"results\": [").append(report.results_json());
  room_for_results_ = append_blank(text, report.results.empty() ? 0 : room);
  text += "\n  ]\n}\n";
}

// A job stays in its slot, so that few slots change. The last slot is filled first, since its comma is missing.
std::vector<std::string> PaddedReport::slots_for(const std::vector<Running>& running) const {
  std::multiset<std::string> without_slot;
  for (const Running& job : running) without_slot.insert(running_json(job));
  std::vector<std::string> slots = slot_jobs_;
  for (std::string& job : slots) {
    if (without_slot.extract(job).empty()) job.clear();
  }
  for (auto slot = slots.rbegin(); slot != slots.rend() && !without_slot.empty(); ++slot) {
    if (slot->empty()) *slot = without_slot.extract(without_slot.begin()).value();
  }
  const auto taken = std::find_if(slots.begin(), slots.end(), [](const std::string& job) { return !job.empty(); });
  if (taken != slots.end() && slots.back().empty()) std::swap(*taken, slots.back());
  return slots;
}

std::optional<std::vector<Patch>> PaddedReport::patches_for(const Report& report,
                                                            const std::set<SampleOnDevice>& failing) {
  std::vector<Patch> patches;
  if (!patch_results(report, patches)) return std::nullopt;
  for (const SampleOnDevice& place : failing) {
    if (!patch_tally(place, report.tallies.at(place), patches)) return std::nullopt;
  }
  if (!patch_running(report.running, patches)) return std::nullopt;
  return patches;
}

bool PaddedReport::patch_results(const Report& report, std::vector<Patch>& patches) {
  for (; results_seen_ < report.results.size(); ++results_seen_) {
    if (report.results[results_seen_].status != Status::failed) continue;
    const std::string item = failure_item(report.results[results_seen_]);
    const std::optional<Space> space = room_for_results_.take(item.size());
    if (!space) return false;
    patches.push_back({space->offset, item});
  }
  return true;
}

bool PaddedReport::patch_tally(const SampleOnDevice& place, const Tally& tally, std::vector<Patch>& patches) {
  const std::string item = later_item(tally_json(place, tally));
  if (const auto found = tallies_.find(place); found != tallies_.end()) {
    patches.push_back({found->second.offset + 1, item.substr(1)});  // Its comma stays, and its counts only grow.
    return item.size() <= found->second.size;
  }
  const std::optional<Space> space = room_for_tallies_.take(item.size() + room_for_digits);
  if (!space) return false;
  tallies_[place] = *space;
  patches.push_back({space->offset, item});
  return true;
}

// The last slot is never made blank. So when nothing runs, the file goes on naming the jobs that ran last.
bool PaddedReport::patch_running(const std::vector<Running>& running, std::vector<Patch>& patches) {
  if (running.empty()) return true;
  if (running.size() > slots_.size() || slot_jobs_.back().empty()) return false;
  const std::vector<std::string> jobs = slots_for(running);
  for (std::size_t i = jobs.size(); i-- > 0;) {
    if (jobs[i] == slot_jobs_[i]) continue;
    const std::string item = slot_text(jobs[i], i + 1 == jobs.size());
    if (item.size() > slots_[i].size || slots_[i].size == 0) return false;
    patches.push_back({slots_[i].offset, padded(item, slots_[i].size)});
  }
  slot_jobs_ = jobs;
  return true;
}

}  // namespace shakedown
