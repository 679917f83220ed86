#include "audit.hpp"

#include <deque>

#include <shakedown/text.hpp>

#include "commands.hpp"
#include "reported_run.hpp"
#include "selection.hpp"

namespace shakedown {
namespace {

void audit_samples(const CommandLine& line, ReportedRun& run, Children& children) {
  Report& report = run.report;
  Injection watching = injection_for("");
  watching.audit = true;
  std::vector<Program> programs = run.find_programs_and_gpus(children);
  for (Program& program : programs) program.injection = watching;
  const std::vector<Job> jobs = plan_jobs(programs, report.options, report.machine);

  std::deque<Program> faulty_programs;
  std::vector<Job> faulty_jobs;
  const auto plan_fault = [&](Job job, const Fault& fault) {
    Program program = *job.program;
    program.name += format(" ({})", fault.text());
    program.injection->audit = false;
    program.injection->fault = fault;
    if (matches_any(line.values("exempt"), program.name)) return;
    job.program = &faulty_programs.emplace_back(std::move(program));
    faulty_jobs.push_back(job);
    ++report.planned;
  };

  run.begin(jobs.size());
  run.run(children, jobs, [&](const Job& job, const JournalEntries& journal, Result& result) {
    if (line.has("faults") && result.status == Status::passed) {
      for (const Fault& fault : faults_for(journal)) plan_fault(job, fault);
    }
    audit_needs(*job.program, journal, result);
  });
  run.run(children, faulty_jobs,
          [](const Job& /*job*/, const JournalEntries& journal, Result& result) { audit_fault(journal, result); });
  report.complete = true;
}

}  // namespace

int audit_command(int argc, const char* const* argv) {
  CommandLine line = running_command_line("shakedown audit", "Check that each sample declares exactly what it uses.");
  line.flag("faults", "also fail each kind of call that it makes, and drop each kind of launch and copy")
      .option("exempt", "GLOB", "leave out faults such as 'mySample (drop cuMemcpyHtoD)'; may be repeated");
  ReportFiles::add_options(line);
  line.parse(argc, argv);
  if (line.has("help")) {
    Terminal().print(line.help());
    return exit_passed;
  }
  RunOptions options = read_run_options(line);
  options.command = "audit";
  ReportedRun run(line, options, argv[0]);
  return run.perform([&](Children& children) { audit_samples(line, run, children); });
}

}  // namespace shakedown
