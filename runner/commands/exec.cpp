#include <cstring>

#include <shakedown/output_file.hpp>
#include <shakedown/text.hpp>

#include "commands/commands.hpp"
#include "commands/emulation_options.hpp"
#include "commands/input_files.hpp"
#include "commands/json_output.hpp"
#include "commands/terminal.hpp"
#include "formats/journal_text.hpp"
#include "machine/survey.hpp"
#include "process/foreground.hpp"
#include "process/scratch_folder.hpp"
#include "process/write_alarm.hpp"
#include "protocol/attachment.hpp"
#include "protocol/settings.hpp"

namespace shakedown {
namespace {

Injection read_injection(const CommandLine& line) {
  const std::string board = wanted_board(line);
  const std::size_t faults = line.values("fail").size() + line.values("drop").size();
  if (board.empty() && faults == 0) throw UsageError("exec needs --as BOARD, --fail CALL or --drop CALL");
  if (faults > 1) throw UsageError("exec plants one fault at a time");
  Injection injection = injection_for(board);
  if (const auto call = line.value("fail")) injection.error = InjectedError::of(/*drop=*/false, *call);
  if (const auto call = line.value("drop")) injection.error = InjectedError::of(/*drop=*/true, *call);
  return injection;
}

// As a shell gives them.
int exit_code_of(const Ending& ending, const std::string& program) {
  if (ending.kind == Ending::Kind::exited) return ending.code;
  if (ending.kind == Ending::Kind::signalled) {
    warn(format("{} died of signal {} ({})", program, ending.code, strsignal(ending.code)));
    return 128 + ending.code;
  }
  warn(format("can't start '{}': {}", program, std::strerror(ending.code)));
  return ending.code == ENOENT ? 127 : 126;
}

Machine emulated_machine(const DeviceFacts& board, bool look_at_gpu) {
  Machine machine;
  try {
    Children children;
    if (look_at_gpu) machine = survey_machine(children, /*timeout_seconds=*/30).machine;
  } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): the summary then has fewer notes
  }
  emulate(board, machine);
  return machine;
}

int execute(const std::vector<std::string>& program, const Injection& injection, const JsonOutput& json) {
  const ScratchFolder scratch;
  const Ending ending = run_in_foreground(program, injection.prepare(scratch.file("journal")));
  const JournalEntries journal = read_journal(scratch.file("journal"));
  int exit_code = exit_code_of(ending, program.front());

  const std::optional<std::string> problem = attachment_problem(journal);
  const Machine machine = injection.board ? emulated_machine(*injection.board, !problem) : Machine();
  if (injection.board && !problem) {
    const WriteAlarm alarm;
    write_all(STDERR_FILENO, exec_summary(machine, journal));
  }
  if (problem && ending.kind != Ending::Kind::not_started) warn("NOT emulated: " + *problem);
  const bool injected = !entries_of(journal, JournalEntry::Kind::injected).empty();
  if (injection.error && !problem) {
    warn(format(injected ? "planted the fault '{}'" : "the fault '{}' never came about", injection.error->text()));
  }
  if (exit_code == 0 && (problem || (injection.error && !injected))) exit_code = exit_not_emulated;
  json.write(exec_json(machine, journal, exit_code));
  return exit_code;
}

}  // namespace

int exec_command(int argc, const char* const* argv) {
  CommandLine line("shakedown exec", "Run any CUDA program with this GPU cut down to a board.",
                   "-- PROGRAM [ARGUMENT...]");
  line.option("as", "BOARD", "a board, or a profile's file (default: $SHAKEDOWN_AS)")
      .option("fail", "CALL[:N]", "make the first, or Nth, such call of the runtime or the driver fail")
      .option("drop", "CALL[:N]", "make that launch or copy do nothing, and report success")
      .option("json", "FILE", "write the refusals and the changed answers there; - is standard output");
  const std::vector<std::string> program = line.parse_up_to_dashes(argc, argv);
  if (line.has("help")) {
    Terminal().print(line.help() + "\nExit code: the program's, or 125 if that is 0 and nothing was emulated.\n");
    return exit_passed;
  }
  std::vector<std::string> words = line.operands();  // If '--' was forgotten, the program's words are here.
  words.insert(words.end(), program.begin(), program.end());
  const JsonOutput json(line.value("json"), input_files(line, words));
  if (!line.operands().empty() || program.empty()) throw UsageError("exec needs '-- PROGRAM', after its own options");
  return execute(program, read_injection(line), json);
}

}  // namespace shakedown
