// A run's records, with what was demanded of it and the verdicts that follow. Every format renders this.
#pragma once

#include <vector>

#include "report/demands.hpp"
#include "report/records.hpp"

namespace shakedown {

inline const std::string like_gpus_check = check_name("like GPUs");  // It takes several GPUs to repeat it.
inline const std::string cpu_load_check = check_name("CPU load");

struct Report : RunRecords {
  Demands demands;
  std::vector<Verdict> results;

  Tallies tallies() const {  // of all verdicts, listed or not
    Tallies all = unlisted;
    for (const Verdict& verdict : results) ++all[{verdict.sample, verdict.device}].count_for(verdict);
    return all;
  }
  Tally total() const {
    Tally sum;
    for (const auto& [place, tally] : unlisted) sum += tally;
    for (const Verdict& verdict : results) ++sum.count_for(verdict);
    return sum;
  }
  bool is_green() const { return complete && total().failed == 0; }
};

}  // namespace shakedown
