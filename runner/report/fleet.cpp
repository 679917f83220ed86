#include "report/fleet.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <tuple>
#include <utility>

#include <shakedown/text.hpp>

#include "report/overview.hpp"
#include "report/summary.hpp"
#include "support/bounded_log.hpp"
#include "support/time.hpp"

namespace shakedown {
namespace {

constexpr std::size_t text_kept = 300;

// Whatever should be the same on units of one kind. Memory is in whole GiB, since it differs a little among them.
std::string hardware_of(const Machine& machine) {
  std::map<std::string, int> kinds;
  for (const DeviceFacts& gpu : machine.devices) {
    ++kinds[fmt::format("{} ({} SMs, {} GiB, CUDA {})", gpu.name, gpu.value(Attribute::multiprocessors).value_or(0),
                        gpu.memory_bytes >> 30, version_text(gpu.driver))];
  }
  std::vector<std::string> parts;
  if (!machine.emulating.empty()) parts.push_back("EMULATED as " + machine.emulating);
  for (const auto& [kind, count] : kinds) parts.push_back(fmt::format("{} x {}", count, kind));
  if (kinds.empty()) parts.emplace_back("no GPU");
  if (!machine.platform.l4t.empty()) parts.push_back("L4T " + machine.platform.l4t);
  if (!machine.platform.power_mode.empty()) parts.push_back("power mode " + machine.platform.power_mode);
  return shortened(join(parts, ", "), text_kept);
}

std::string serial_of_unit(const Machine& machine) {
  if (!machine.platform.serial.empty()) return machine.platform.serial;
  std::vector<std::string> serials = machine.gpu_serials;
  serials.erase(std::remove(serials.begin(), serials.end(), ""), serials.end());
  return join(serials, ", ");
}

// A computer's own serial number is left out: it is often a placeholder, or that of a chassis with several nodes.
std::string unit_and_test_of(const Report& report) {
  const Machine& machine = report.machine;
  const auto is_a_share = [](const DeviceFacts& gpu) { return starts_with(gpu.uuid, "MIG-"); };
  if (std::any_of(machine.devices.begin(), machine.devices.end(), is_a_share)) return "";
  std::vector<std::string> serials;
  for (const int device : report.devices()) serials.push_back(machine.serial_of(device));
  std::sort(serials.begin(), serials.end());
  const auto is_real = [](const std::string& serial) { return serial.find_first_of("123456789") != std::string::npos; };
  std::string unit = join(serials, " ");
  if (!is_real(unit) && !machine.platform.l4t.empty()) unit = machine.platform.serial;
  if (!is_real(unit)) return "";
  std::vector<std::string> parts{unit, report.options.command, machine.emulating, machine.platform.power_mode};
  for (const SampleDescription& sample : report.samples) parts.push_back(sample.name);
  return std::to_string(std::hash<std::string>()(join(parts, "\n")));  // A thousand reports are held at once.
}

// Boards fresh from one image have one name, so only the file and the serial number tell which board it is.
std::string identities_of(const HostGroup& group) {
  const auto identity = [](const HostGroup::Host& host) {
    return host.serial.empty() ? host.file : fmt::format("{} (serial number {})", host.file, host.serial);
  };
  return shortened(join(texts_of(group.hosts, identity), ", "), 2 * text_kept);
}

}  // namespace

HostGroup without_report(const HostGroup::Host& host, const std::string& why) { return {{host}, "no report", why, {}}; }

const char* Cell::status() const {
  return std::array{"passed", "waived", "known_failure", "failed"}.at(static_cast<std::size_t>(severity));
}
char Cell::sign() const { return std::string_view(".wkF").at(static_cast<std::size_t>(severity)); }
std::string Cell::text() const { return cause.empty() ? status() : fmt::format("{} ({})", status(), cause); }

Status HostGroup::status() const {
  const auto has = [&](char sign) {
    return std::any_of(cells.begin(), cells.end(), [&](const auto& cell) { return cell.second.sign() == sign; });
  };
  if (!problem.empty() || has('F')) return Status::failed;
  return has('.') || has('k') ? Status::passed : Status::waived;
}

std::string HostGroup::host_names() const {
  constexpr std::size_t named = 8;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(hosts.size(), named); ++i) names.push_back(hosts[i].name);
  return join(names, ", ") + (hosts.size() > named ? fmt::format(" and {} more", hosts.size() - named) : "");
}

Fleet Fleet::unfinished() {
  Fleet fleet;
  fleet.complete = false;
  fleet.add(
      without_report({check_name("all hosts"), ""}, "the table is incomplete: the command stopped before its end"));
  return fleet;
}

HostGroup group_of_one(const std::string& file, const Report& report) {
  HostGroup host{{{shortened(report.machine.host, text_kept), file}}, hardware_of(report.machine), "", {}};
  if (!report.no_report.empty()) return without_report(host.hosts.front(), shortened(report.no_report, 2 * text_kept));
  if (!report.complete) host.problem = "the run is incomplete";
  if (report.is_simulated()) host.problem = "the run was simulated, and says nothing of this host's GPUs";
  host.emulated = !report.machine.emulating.empty();
  host.figures = figures_of(report);
  host.kind = host.figures.kind + "\n" + shortened(report.machine.platform.model, text_kept);
  if (report.complete) host.gpu_count = report.machine.devices.size();
  host.hosts.front().serial = shortened(serial_of_unit(report.machine), text_kept);
  host.unit_and_test = unit_and_test_of(report);
  host.hosts.front().driver_build = host.figures.driver_build;
  for (const Row& row : rows_of(report)) {  // the worst come first, and stay
    host.cells.emplace(shortened(row.result->sample, text_kept),
                       Cell{row.result->severity(), shortened(cause_of(*row.result), text_kept)});
    if (is_check_name(row.result->sample) && !row.result->note.empty()) {
      host.oddities.push_back("a warning from " + shortened(row.place, text_kept));
    }
  }
  for (const DeviceFacts& gpu : report.machine.devices) {
    for (const auto& [name, value] : gpu.unknown_attributes) host.unknown_facts.insert(shortened(name, text_kept));
  }
  return host;
}

void Fleet::add_batch(std::vector<HostGroup> hosts, double speed_tolerance) {
  std::vector<UnitFigures> units;
  units.reserve(hosts.size());
  for (HostGroup& host : hosts) units.push_back(std::move(host.figures));
  BatchComparison batch = compare_units(units, speed_tolerance);
  comparisons = std::move(batch.comparisons);
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    hosts[i].oddities.insert(hosts[i].oddities.begin(), batch.oddities[i].begin(), batch.oddities[i].end());
    add(std::move(hosts[i]));
  }
}

void Fleet::add(HostGroup host) {
  for (const auto& [sample, cell] : host.cells) {
    Severity& worst = worst_severity_[sample];
    worst = std::max(worst, cell.severity);
  }
  std::string content = host.hardware + '\0' + host.problem + '\0' + join(host.oddities, "\n") + '\0';
  for (const auto& [sample, cell] : host.cells)
    content += fmt::format("{}:{}{}:{}", sample.size(), sample, cell.text().size(), cell.text());
  const auto [found, is_new] = by_content_.emplace(std::move(content), groups_.size());
  if (is_new) {
    groups_.push_back(std::move(host));
  } else {
    for (HostGroup::Host& one : host.hosts) groups_[found->second].hosts.push_back(std::move(one));
    groups_[found->second].unknown_facts.merge(host.unknown_facts);
  }
  const auto rank = [&](std::size_t i) {
    return std::tuple(groups_[i].hosts.size(), groups_[i].status() == Status::passed, groups_[i].oddities.empty());
  };
  if (rank(found->second) > rank(largest_)) largest_ = found->second;
}

std::vector<const HostGroup*> Fleet::groups() const {
  std::vector<const HostGroup*> sorted;
  sorted.reserve(groups_.size());
  for (const HostGroup& group : groups_) sorted.push_back(&group);
  const auto rank = [&](const HostGroup* group) {
    return std::tuple(group->hosts.size(), group == &groups_[largest_], group->status() != Status::failed);
  };
  std::stable_sort(sorted.begin(), sorted.end(),
                   [&](const HostGroup* a, const HostGroup* b) { return rank(a) < rank(b); });
  return sorted;
}

std::vector<std::string> Fleet::columns() const {
  std::vector<std::string> names = texts_of(worst_severity_, [](const auto& sample) { return sample.first; });
  std::stable_sort(names.begin(), names.end(), [&](const std::string& a, const std::string& b) {
    return worst_severity_.at(a) > worst_severity_.at(b);
  });
  names.resize(std::min(names.size(), fleet_column_limit));
  return names;
}

bool Fleet::passed_everywhere(const std::string& sample) const {
  const auto ran_it = [&](const HostGroup& group) { return group.cells.empty() || group.cells.count(sample) != 0; };
  return worst_severity_.at(sample) == Severity::passed && std::all_of(groups_.begin(), groups_.end(), ran_it);
}

std::vector<std::string> Fleet::remarks_on(const HostGroup& group) const {
  std::vector<std::string> remarks;
  if (!group.problem.empty()) remarks.push_back(group.problem);
  if (group.cells.empty() && !remarks.empty()) return remarks;

  const std::map<std::string, Cell>& usual = groups_[largest_].cells;
  std::map<std::string, std::vector<std::string>> samples_by_outcome;
  for (const auto& [sample, cell] : group.cells) {
    const auto found = usual.find(sample);
    const bool as_usual = found != usual.end() && found->second.text() == cell.text();
    if (!as_usual || cell.sign() == 'F') samples_by_outcome[cell.text()].push_back(sample);
  }
  for (const auto& [sample, cell] : usual) {
    if (group.cells.count(sample) == 0) samples_by_outcome["not run"].push_back(sample);
  }
  for (const auto& [outcome, names] : samples_by_outcome) remarks.push_back(outcome + ": " + join(names, ", "));
  for (const std::string& oddity : group.oddities) remarks.push_back("STANDS OUT, " + oddity);
  if (!group.oddities.empty() || group.cells.count(serial_check) != 0) remarks.push_back("see " + identities_of(group));
  if (!group.unknown_facts.empty()) {
    const std::string names = join({group.unknown_facts.begin(), group.unknown_facts.end()}, ", ");
    remarks.push_back("facts that this version doesn't know: " + shortened(names, text_kept));
  }
  return remarks;
}

std::string Fleet::counts_text() const {
  std::map<Status, std::size_t> hosts;
  std::size_t odd = 0;
  for (const HostGroup& group : groups_) {
    hosts[group.status()] += group.hosts.size();
    if (!group.oddities.empty()) odd += group.hosts.size();
  }
  const std::string counts =
      fmt::format("Hosts: {} passed, {} ran nothing, {} failed, in {} group{}", hosts[Status::passed],
                  hosts[Status::waived], hosts[Status::failed], groups_.size(), groups_.size() == 1 ? "" : "s");
  return odd == 0 ? counts : fmt::format("{}; {} {} out", counts, odd, odd == 1 ? "stands" : "stand");
}

bool Fleet::is_green() const {
  return complete && std::none_of(groups_.begin(), groups_.end(),
                                  [](const HostGroup& group) { return group.status() == Status::failed; });
}

Report Fleet::as_report() const {
  Report report;
  report.complete = complete;
  report.time = utc_now();
  report.machine.host = "fleet";
  std::set<std::string> taken;
  for (const HostGroup* group : groups()) {
    Verdict result;
    result.log = group->hardware + "\n";
    for (const std::string& oddity : group->oddities) result.log += oddity + "\n";
    const std::string remarks = join(remarks_on(*group), "; ");
    if (group->status() == Status::passed) result.pass();
    if (group->status() == Status::waived) result.waive({}, "every sample was waived");
    if (group->status() == Status::failed) result.fail(Cause::exit_code, remarks);
    for (const HostGroup::Host& host : group->hosts) {
      // Boards fresh from one image have one name.
      result.sample = taken.insert(host.name).second ? host.name : fmt::format("{} ({})", host.name, host.file);
      if (group->emulated) result.sample += ", emulated";
      report.results.push_back(result);
    }
  }
  return report;
}

}  // namespace shakedown
