#include <shakedown/number.hpp>

#include "commands.hpp"
#include "journal_text.hpp"
#include "machine.hpp"
#include "preflight.hpp"
#include "reported_run.hpp"
#include "selection.hpp"

namespace shakedown {
namespace {

CommandLine run_command_line() {
  CommandLine line = running_command_line("shakedown run", "Run samples, each in its own process.");
  line.option("require", "CAPABILITY", "fail if a GPU lacks this; may be repeated")
      .option("repeat", "N", "run each sample N times")
      .flag("bench", "full sizes and timings, one sample at a time on each GPU")
      .flag("preflight", "first check that the default pools can reserve their addresses, and stop if not")
      .option("as", "BOARD", "cut the GPU down to that board, or to the profile in that file (default: $SHAKEDOWN_AS)");
  ReportFiles::add_options(line);
  return line;
}

RunOptions read_options(const CommandLine& line) {
  RunOptions options = read_run_options(line);
  if (const auto text = line.value("repeat")) {
    options.repeat = static_cast<int>(parse_whole_number("--repeat", *text, 1, job_limit));
  }
  options.bench = line.has("bench");
  options.preflight = line.has("preflight");
  options.required = line.values("require");
  options.as = wanted_board(line);
  return options;
}

class RunCommand {
 public:
  RunCommand(const CommandLine& line, const std::string& runner) : run_(line, read_options(line), runner) {
    if (!options_.as.empty()) injection_ = injection_for(options_.as);
  }

  int perform() {
    return run_.perform([&](Children& children) { run_samples(children); });
  }

 private:
  void run_samples(Children& children) {
    if (injection_) emulate(*injection_->board, report_.machine);  // so that even a report that ends here says so
    std::vector<Program> programs = run_.find_programs_and_gpus(children);
    if (injection_) emulate(*injection_->board, report_.machine);
    for (Program& program : programs) program.injection = injection_;

    const std::vector<Job> jobs = plan_jobs(programs, options_, report_.machine);
    const std::vector<Result> unmet = unmet_demands(programs, options_, report_.machine);
    run_.begin(jobs.size() + unmet.size());
    for (const Result& failure : unmet) run_.add(failure);
    if (options_.preflight && !passes_preflight(children)) return;
    run_.run(children, jobs, [&](const Job& /*job*/, const JournalEntries& journal, Result& result) {
      result.log += refusals_text(journal);
    });
    report_.complete = true;
  }

  bool passes_preflight(Children& children) {
    if (report_.machine.driver_is_stuck) return true;  // every sample fails for that already
    Program helper;
    helper.name = check_name("preflight");
    helper.path = beside_runner("helpers/preflight");
    helper.injection = injection_;
    const std::optional<Result> failure = run_preflight(children, helper, options_, report_.machine);
    if (!failure) return true;
    ++report_.planned;
    run_.add(*failure);
    return false;
  }

  ReportedRun run_;
  Report& report_ = run_.report;
  const RunOptions& options_ = report_.options;
  std::optional<Injection> injection_;
};

}  // namespace

int run_command(int argc, const char* const* argv) {
  CommandLine line = run_command_line();
  line.parse(argc, argv);
  if (!line.has("help")) return RunCommand(line, argv[0]).perform();
  Terminal().print(line.help() +
                   "\nExit code: 0 if nothing failed, 1 if anything did, 64 for bad usage, 128 + N after signal N.\n");
  return exit_passed;
}

}  // namespace shakedown
