#include <filesystem>

#include <shakedown/number.hpp>
#include <shakedown/text.hpp>

#include "commands/commands.hpp"
#include "commands/report_files.hpp"
#include "commands/terminal.hpp"
#include "fleet/gather.hpp"
#include "formats/fleet_table.hpp"
#include "process/command_words.hpp"
#include "process/scratch_folder.hpp"

namespace shakedown {
namespace {

CommandLine fleet_command_line() {
  CommandLine line("shakedown fleet", "Run the installed Shakedown on many hosts, and print one table.",
                   "[-- OPTION OF run...]");
  line.option("slurm", "NODES", "reach them with srun, as in 'gpu[01-50]'")
      .option("ssh", "HOSTS", "reach them with ClusterShell, as in 'orin[1-8]' or '@lab'")
      .option("remote", "PATH", "the runner on the hosts (default: shakedown, on their PATH)")
      .option("pass", "OPTIONS", "more options for srun or clush, as in --pass='-A lab'")
      .option("timeout", "TIME", "for each host (default: 30m)")
      .option("jobs", "N", "hosts at once (default: 64)")
      .option("save", "DIR", "keep each host's report there, as HOST.json");
  ReportFiles::add_options(line);
  return line;
}

Gathering read_gathering(const CommandLine& line, const ScratchFolder& scratch) {
  Gathering gathering;
  gathering.remote = line.value("remote").value_or(gathering.remote);
  if (const auto text = line.value("timeout")) gathering.timeout_seconds = parse_duration("--timeout", *text);
  if (const auto text = line.value("jobs")) gathering.at_once = parse_whole_number("--jobs", *text, 1, 512);
  gathering.folder = line.value("save").value_or(scratch.file("reports"));
  std::error_code error;
  std::filesystem::create_directories(gathering.folder, error);
  if (error) throw UsageError(format("can't make the folder '{}': {}", gathering.folder, error.message()));
  return gathering;
}

}  // namespace

int fleet_command(int argc, const char* const* argv) {
  CommandLine line = fleet_command_line();
  const Words run_arguments = line.parse_up_to_dashes(argc, argv);
  if (line.has("help")) {
    Terminal().print(line.help() +
                     "\nExit code: 0 if every host gave a complete report with no failure, and otherwise 1.\n");
    return exit_passed;
  }
  const auto nodes = line.value("slurm");
  const auto boards = line.value("ssh");
  if (nodes.has_value() == boards.has_value()) throw UsageError("fleet needs either --slurm NODES or --ssh HOSTS");
  if (!line.operands().empty()) throw UsageError("what is meant for 'run' goes after '--'");
  const Words options = line.value("pass") ? split_words("--pass", *line.value("pass")) : Words();

  const ReportFiles files(line, {});
  const ScratchFolder scratch;
  Gathering gathering = read_gathering(line, scratch);
  gathering.run_arguments = run_arguments;
  Terminal terminal;
  Children children;
  const Transport transport = nodes ? slurm(children, *nodes, options) : clustershell(children, *boards, options);
  gathering.progress = [&](std::size_t done) {
    terminal.show_progress(format("[{}/{}] hosts", done, transport.hosts.size()));
  };
  const int interruption = gather(children, transport, gathering);

  const Fleet fleet = read_gathered(transport.hosts, gathering.folder);
  terminal.print(fleet_console(fleet));
  const bool saved = files.save_final(fleet);
  if (interruption != 0) return 128 + interruption;
  return saved && fleet.is_green() ? exit_passed : exit_failed;
}

}  // namespace shakedown
