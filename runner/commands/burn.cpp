#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <shakedown/metric_names.hpp>
#include <shakedown/number.hpp>
#include <shakedown/text.hpp>

#include "commands/commands.hpp"
#include "commands/options.hpp"
#include "commands/report_formats.hpp"
#include "commands/reported_run.hpp"
#include "cpu/cpu_load.hpp"
#include "doctor/diagnosis.hpp"
#include "judge/checks.hpp"
#include "machine/sensor_sampler.hpp"
#include "protocol/attachment.hpp"
#include "run/sag.hpp"
#include "support/time.hpp"

namespace shakedown {
namespace {

// Samples run in the order of their names, so the memory is tested while the board is still hot.
const std::vector<std::string> burn_samples{"burnIn", "memoryTest"};
constexpr double default_burn_seconds = 120;
constexpr std::size_t default_memory_percent = 90;
constexpr double seconds_for_sensors = 30;
constexpr double seconds_to_examine = 120;

CommandLine burn_command_line() {
  CommandLine line = running_command_line(
      "shakedown burn",
      "Load every GPU fully, test its memory, and watch its sensors. It runs the samples burnIn and "
      "memoryTest, or those that you name.",
      "how long a load may report no progress (default: the load's own, which is 60s for those two, or else 600s)");
  line.option("duration", "TIME",
              fmt::format("for all of it, such as 30m or 8h (default: {}m)", default_burn_seconds / 60))
      .option("memory", "PERCENT",
              fmt::format("of the free memory to test, from 1 to 99 (default: {})", default_memory_percent))
      .flag("cpu", "load and check every CPU core too (default: only where the GPU is integrated)")
      .flag("no-cpu", "leave the CPU idle, even where the GPU is integrated")
      .option("as", "BOARD", "cut the GPU down to that board, or to the profile in that file (default: $SHAKEDOWN_AS)");
  add_expect_options(line, "how far a speed may sag, or fall below the good unit's");
  add_format_options(line);
  return line;
}

RunOptions read_burn_options(const CommandLine& line) {
  RunOptions options = read_run_options(line);
  read_expect_options(line, options);
  options.bench = true;
  options.require_gpu = true;  // A unit with no GPU is not sound.
  options.as = wanted_board(line);
  if (options.selection.patterns.empty()) options.selection.patterns = burn_samples;
  if (line.has("cpu") && line.has("no-cpu")) throw UsageError("give either --cpu or --no-cpu");
  if (line.has("cpu") || line.has("no-cpu")) options.cpu_load = line.has("cpu");
  const std::optional<std::string> duration = line.value("duration");
  options.burn_seconds = duration ? parse_duration("--duration", *duration) : default_burn_seconds;
  if (std::optional<std::string> percent = line.value("memory")) {
    if (percent->size() > 1 && percent->back() == '%') percent->pop_back();
    options.sample_options[memory_option] = parse_whole_number("--memory", *percent, 1, 99);
  }
  return options;
}

// A load needs time to heat the board, so it gets three times the share of a memory test.
void share_out(const RunOptions& options, std::vector<Program>& programs) {
  const auto tests_memory = [](const Program& program) { return program.option_limits.count(memory_option) != 0; };
  const auto shares_of = [&](const Program& program) { return tests_memory(program) ? 1 : 3; };
  give_options(options, programs);
  int shares = 0;
  for (const Program& program : programs) shares += shares_of(program);
  for (Program& program : programs) {
    if (program.obstacle) continue;
    if (program.option_limits.count(seconds_option) == 0) {
      throw UsageError(
          fmt::format("{} can't be a part of a burn-in, since it has no option --{}", program.name, seconds_option));
    }
    const double seconds = std::round(*options.burn_seconds * shares_of(program) / shares);
    give_option(seconds_option, static_cast<std::size_t>(std::max(seconds, 1.0)), program);
    if (tests_memory(program) && options.sample_options.empty())
      give_option(memory_option, default_memory_percent, program);
  }
}

// The checks of the sensors judge these for each GPU that is tested.
bool is_watched(DiagnosisKind kind) {
  return kind == DiagnosisKind::ecc_errors || kind == DiagnosisKind::row_remap_pending ||
         kind == DiagnosisKind::row_remap_failed || kind == DiagnosisKind::reset_needed ||
         kind == DiagnosisKind::nvlink_down;
}

// The first fault gives the cure, and the message names them all.
std::optional<Result> fault_among(const Diagnoses& diagnoses) {
  std::optional<Result> fault;
  for (const Diagnosis& diagnosis : diagnoses) {
    if (!diagnosis.fails || is_watched(diagnosis.kind)) continue;
    if (fault) {
      fault->message += " " + diagnosis.cause;
    } else {
      fault = setup_failure(diagnosis.kind, diagnosis.cause, diagnosis.cure).result();
    }
  }
  return fault;
}

KernelLog xids_logged_since(const KernelLog& before) {
  KernelLog lines;
  for (KernelMessage& line : read_kernel_log().value_or(KernelLog{})) {
    if (line.xid > 0 && (before.empty() || line.sequence > before.back().sequence)) lines.push_back(std::move(line));
  }
  return lines;
}

class BurnIn {
 public:
  explicit BurnIn(ReportedRun& run) : run_(run), report_(run.report) {}

  void burn(Children& children) {
    run_.survey(children);
    share_out(report_.options, run_.programs);
    const std::vector<Job> jobs = plan_jobs(run_.programs, report_);
    // An integrated GPU shares its supply and its heat sink with the CPU.
    const bool loads_cpu = report_.options.cpu_load.value_or(report_.tests_an_integrated_gpu());
    report_.options.cpu_load = loads_cpu;
    report_.notes.push_back(fmt::format("This is a burn-in of {}{}.", clock_text(*report_.options.burn_seconds),
                                        loads_cpu ? ", with a load on every CPU core" : ""));
    if (run_.injection) report_.notes.back() += " Its sensors and speeds are those of the real GPU.";
    run_.begin(jobs.size());

    if (!report_.machine.devices.empty()) start_watching(children);
    read_sensors(/*fresh=*/true);  // The counters' values before the load.
    if (loads_cpu && !report_.machine.devices.empty()) cpu_load_.emplace(report_.devices().size());
    run_.run(children, jobs, hooks());
    if (cpu_load_) record_cpu_load(cpu_load_->finish());
    read_sensors(/*fresh=*/true);
    if (sampler_) read_health_again(children);
    run_.close(children);
  }

 private:
  void start_watching(Children& children) {
    const Examination examination = examine_without_trials(children, seconds_to_examine);
    const Machine& real = examination.machine;
    const std::optional<Result> loss = loss_between(report_.machine, real);
    if (const auto fault = loss ? loss : fault_among(diagnose(examination))) record_failure(doctor_check, *fault);
    if (loss) return;
    report_.health.emplace().before = real.telemetry.gpus;
    log_before_ = real.system.kernel_log.value_or(KernelLog{});
    demand_an_answer(real.telemetry);
    sampler_.emplace(real, report_.devices(), run_.start());
  }

  void read_health_again(Children& children) {
    report_.health->logged = xids_logged_since(log_before_);
    if (sensors_failed_) return;
    Command command{{}, print_nvml, seconds_to_examine, /*errors_apart=*/true};
    command.environment = native_environment();
    const Telemetry telemetry = read_telemetry(children.run_all({command}, 1).front().output);
    report_.health->after = telemetry.gpus;
    demand_an_answer(telemetry);
  }

  void demand_an_answer(const Telemetry& telemetry) {
    if (telemetry.answered) return;
    fail_sensors(setup_failure(DiagnosisKind::driver_stuck, "the process that asks NVML hung or crashed").result());
  }

  void fail_sensors(const Result& failure) {
    if (!std::exchange(sensors_failed_, true)) record_failure(sensors_check, failure);
  }

  void record_failure(const std::string& check, Result failure) {
    failure.device = report_.devices().front();
    run_.add_check(check, {failure});
  }

  void record_cpu_load(Record record) {
    cpu_load_.reset();
    record.reported.device = report_.devices().front();
    run_.add_check(cpu_load_check, std::move(record));
  }

  RunHooks hooks() {
    RunHooks own;
    own.waiting = [this] {
      read_sensors(/*fresh=*/false);
      // A fault is recorded at once, since the unit may not live to the end of the run.
      if (std::optional<Record> ended = cpu_load_ ? cpu_load_->poll() : std::nullopt)
        record_cpu_load(std::move(*ended));
    };
    own.progressed = [this](const JobProgress& progress) {
      for (const Metric& figure : progress.figures) {
        if (figure.name != metric_names::throughput || !std::isfinite(figure.value)) continue;
        sag_of(progress.job).add(report_.seconds, figure.value);
      }
    };
    own.complete_record = [this](FinishedJob& finished) {
      Record& record = finished.record;
      report_.history.add_sensor_metrics(record.reported);
      record.asked_seconds = static_cast<double>(finished.job.program->seconds);
      record.sag = sag_of(finished.job).sag();
      if (record.sag->level <= 0) return;
      record.reported.metrics.push_back({"sag", std::round(std::max(record.sag->percent(), 0.0) * 10) / 10, "%"});
    };
    return own;
  }

  SagWatch& sag_of(const Job& job) {
    return sags_.try_emplace({job.program->name, job.device}, static_cast<double>(job.program->seconds)).first->second;
  }

  void read_sensors(bool fresh) {
    if (!sampler_ || sampler_->failure()) return;
    for (const SensorReading& reading : fresh ? sampler_->take_fresh(seconds_for_sensors) : sampler_->take()) {
      report_.history.add(reading);
    }
    if (const std::optional<Result>& failure = sampler_->failure()) fail_sensors(*failure);
  }

  ReportedRun& run_;
  Report& report_;
  std::optional<SensorSampler> sampler_;
  std::optional<CpuLoad> cpu_load_;
  bool sensors_failed_ = false;
  KernelLog log_before_;
  std::map<SampleOnDevice, SagWatch> sags_;
};

}  // namespace

int burn_command(int argc, const char* const* argv) {
  CommandLine line = burn_command_line();
  line.parse(argc, argv, run_exit_codes);
  ReportedRun run(line, argv[0], "burn", read_burn_options);
  BurnIn burn_in(run);
  return run.perform([&](Children& children) { burn_in.burn(children); });
}

}  // namespace shakedown
