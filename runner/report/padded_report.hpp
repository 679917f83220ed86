// A report's JSON with blank space in its lists, so that the saved file can be brought up to date by small patches.
// Each patch lies within one disk block, which is written whole or not at all, and leaves the JSON valid by itself.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "report/report.hpp"

namespace shakedown {

inline constexpr std::size_t disk_block = 4096;

struct Patch {
  std::size_t offset = 0;
  std::string bytes;
};

class PaddedReport {
 public:
  // Lays `report` out, and puts the file's content into `text`.
  PaddedReport(const Report& report, std::string& text);

  // The patches that add the newer failures, update the tallies of `failing`, and say what is running. It returns
  // nothing if they don't fit, and this layout is then of no further use.
  std::optional<std::vector<Patch>> patches_for(const Report& report, const std::set<SampleOnDevice>& failing);

 private:
  struct Space {
    std::size_t offset = 0;
    std::size_t size = 0;

    // Takes its first `wanted` bytes that lie within one block.
    std::optional<Space> take(std::size_t wanted);
  };

  static Space append_item(std::string& text, const std::string& item, std::size_t size);
  static Space append_blank(std::string& text, std::size_t size);
  std::vector<std::string> slots_for(const std::vector<Running>& running) const;
  bool patch_results(const Report& report, std::vector<Patch>& patches);
  bool patch_tally(const SampleOnDevice& place, const Tally& tally, std::vector<Patch>& patches);
  bool patch_running(const std::vector<Running>& running, std::vector<Patch>& patches);

  std::size_t results_seen_;
  Space room_for_results_;
  std::map<SampleOnDevice, Space> tallies_;
  Space room_for_tallies_;
  std::vector<Space> slots_;            // one for each job that may run at once
  std::vector<std::string> slot_jobs_;  // the JSON of the job in each slot, or "" for none
};

}  // namespace shakedown
