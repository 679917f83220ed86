// What a burn-in demands of its CPU load: right results from every core, for about as long as the GPUs were loaded.
#include "judge/checks.hpp"

#include <shakedown/text.hpp>

namespace shakedown {
namespace {

constexpr double least_busy_share = 0.5;

// As "core 3" or "cores 3, 5". It is empty if `holds` is true of none.
template <class Predicate>
std::string cores_where(const std::vector<CoreWork>& cores, Predicate holds) {
  std::vector<std::string> numbers;
  for (const CoreWork& work : cores) {
    if (holds(work)) numbers.push_back(std::to_string(work.core));
  }
  if (numbers.empty()) return "";
  return (numbers.size() == 1 ? "core " : "cores ") + join(numbers, ", ");
}

}  // namespace

void judge_cpu_load(const Record& record, Check& check) {
  const std::vector<CoreWork>& cores = record.cores;
  const double seconds = record.reported.seconds;
  const std::string wrong = cores_where(cores, [](const CoreWork& work) { return work.wrong_rounds > 0; });
  check.reasons.push_back(
      wrong.empty() ? Reason::met("cpu_results")
                    : Reason::unmet("cpu_results", Cause::wrong_result, "CPU " + wrong + " gave a wrong result",
                                    "The cause may be the power supply, heat, an overclock, the CPU or the memory. "
                                    "Burn the unit in again with another supply, or in a lower power mode. If the "
                                    "same core fails each time, suspect the CPU."));

  const std::string idle = cores_where(cores, [&](const CoreWork& work) {
    return work.rounds == 0 || is_far_too_short(seconds - work.longest_pause, seconds);
  });
  const std::string why = cores.empty() ? "it loaded no core" : "CPU " + idle + " did no work for most of the time";
  check.reasons.push_back(idle.empty() && !cores.empty()
                              ? Reason::met("load")
                              : Reason::unmet("load", Cause::missing, why,
                                              "End other programs, and see in 'lscpu' whether a core went offline. "
                                              "To leave out a core that is reserved, start the burn-in with taskset."));
  if (check.if_met.status != Status::passed) return;
  check.if_met.message = fmt::format("{} core{} loaded and checked", cores.size(), cores.size() == 1 ? "" : "s");

  const double busy = busy_share(cores, seconds);
  if (seconds < shortest_full_load || busy >= least_busy_share) return;
  check.note = fmt::format(
      "The load had {:.0f}% of the cores' time, so the CPU may not have been at its full power. Other programs or a "
      "container's CPU quota took the rest.",
      100 * busy);
}

}  // namespace shakedown
