#include "run/launcher.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include <shakedown/json.hpp>
#include <shakedown/platform.hpp>
#include <shakedown/text.hpp>

#include "protocol/attachment.hpp"
#include "run/foreign.hpp"
#include "support/bounded_log.hpp"

namespace shakedown {
namespace {

constexpr std::size_t result_file_limit = std::size_t{64} << 10;

// Reads just past the limit, and never waits: the sample may have left anything there, a pipe too.
std::optional<std::string> read_result_file(const std::string& path) {
  const Descriptor descriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (fstat(descriptor.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  std::string text(result_file_limit + 1, '\0');
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(read(descriptor.get(), text.data(), text.size()), 0)));
  return text;
}

// A sample's word is never trusted to be well formed.
void read_result(const std::optional<std::string>& text, Record& record) {
  try {
    if (!text) {
      record.no_result = "it wrote no result file";
    } else if (text->size() > result_file_limit) {
      record.no_result = fmt::format("its result file is over the limit of {} KiB", result_file_limit >> 10);
    } else {
      record.reported = parse_json(*text).get<Result>();
    }
  } catch (const std::exception& error) {
    record.no_result = "its result file can't be read: " + shortened(error.what(), 400);
  }
}

std::vector<Metric> figures_in(const std::optional<std::string>& progress) {
  Record record;
  read_result(progress, record);
  return record.reported.metrics;
}

}  // namespace

Record record_for(const Job& job, Result reported) {
  reported.sample = job.program->name;
  reported.device = job.device;
  reported.attempt = job.attempt;
  reported.simulated = job.program->simulated;
  Record record{std::move(reported)};
  record.measurement = job.measurement;
  return record;
}

// A load replaces its progress file several times a second, and ext4 writes each such file out at once.
std::unique_ptr<ScratchFolder> Launcher::folder_in_memory(const RunOptions& options) {
  constexpr const char* shared_memory = "/dev/shm";
  constexpr std::uintmax_t room_needed = 1U << 20;
  if (!options.burn_seconds || access(shared_memory, W_OK | X_OK) != 0) return nullptr;
  std::error_code error;
  const std::uintmax_t room = std::filesystem::space(shared_memory, error).available;
  return error || room < room_needed ? nullptr : std::make_unique<ScratchFolder>(shared_memory);
}

void Launcher::start(const Job& job) {
  const std::size_t id = next_id_++;
  children_.start(id, command_for(job, id));
  running_.push_back(job);
  started_.push_back({id});
}

std::vector<JobProgress> Launcher::read_progress() {
  const auto now = std::chrono::steady_clock::now();
  std::vector<JobProgress> news;
  for (std::size_t i = 0; i < started_.size(); ++i) {
    Child& child = started_[i];
    const Program& program = *running_[i].program;
    const std::string progress = read_result_file(progress_file(child.id)).value_or(child.progress);
    if (progress != child.progress) {
      child.progress = progress;
      child.last_heard = now;
      news.push_back({running_[i], figures_in(progress)});
    }
    const double silence = std::chrono::duration<double>(now - child.last_heard).count();
    if (program.seconds > 0 && silence > timeout_for(program) && !std::exchange(child.has_hung, true)) {
      children_.stop(child.id);
    }
  }
  return news;
}

std::vector<FinishedJob> Launcher::wait(std::chrono::milliseconds limit) {
  std::vector<FinishedJob> finished;
  for (const auto& [id, outcome] : children_.wait(limit)) {
    const auto is_it = [wanted = id](const Child& child) { return child.id == wanted; };
    const auto place = std::find_if(started_.begin(), started_.end(), is_it) - started_.begin();
    const Job job = running_[place];
    Record record = record_of(job, started_[place], outcome);
    running_.erase(running_.begin() + place);
    started_.erase(started_.begin() + place);

    const CounterEntries counters = read_counters(counters_file(id));
    if (job.program->injection) record.observation = job.program->injection->observe(counters);
    for (const std::string& file : {result_file(id), progress_file(id), counters_file(id)}) unlink(file.c_str());
    finished.push_back({job, std::move(record), counters});
  }
  return finished;
}

Record Launcher::record_of(const Job& job, const Child& child, const Outcome& outcome) const {
  Record read;
  if (!job.program->foreign) read_result(read_result_file(result_file(child.id)), read);
  Record record = record_for(job, std::move(read.reported));
  record.no_result = read.no_result;
  record.ending = outcome.ending;
  record.reported.log = outcome.output;
  record.reported.seconds = outcome.ending.seconds;
  if (child.has_hung && outcome.ending.kind == Ending::Kind::stopped) {
    record.ending->kind = Ending::Kind::timed_out;
    record.silent_seconds = timeout_for(*job.program);
  }
  if (record.reported.status == Status::failed && record.reported.metrics.empty()) {
    record.reported.metrics = figures_in(read_result_file(progress_file(child.id)));
  }
  return record;
}

double Launcher::timeout_for(const Program& program) const {
  return !options_.timeout && program.timeout_seconds > 0 ? program.timeout_seconds : options_.timeout_seconds();
}

Command Launcher::command_for(const Job& job, std::size_t id) const {
  Command command;
  std::vector<std::string>& argv = command.argv = options_.selection.launcher;
  argv.push_back(job.program->path);
  argv.insert(argv.end(), job.program->arguments.begin(), job.program->arguments.end());
  command.timeout_seconds = timeout_for(*job.program) + static_cast<double>(job.program->seconds);
  command.environment = native_environment();
  if (job.program->injection) command.environment = job.program->injection->prepare(counters_file(id));
  const Environment& own = job.program->environment;
  command.environment.insert(command.environment.end(), own.begin(), own.end());
  if (job.program->foreign) {
    command.folder = std::filesystem::path(job.program->path).parent_path();
    put_gpu_first(machine_, job.device, command.environment);
    return command;
  }
  argv.insert(argv.end(), {"--device", std::to_string(job.device), "--json", result_file(id)});
  command.environment.emplace_back(progress_file_variable, progress_file(id));
  if (options_.bench) argv.emplace_back("--bench");
  if (options_.require_gpu) argv.emplace_back("--require-gpu");
  return command;
}

std::string Launcher::result_file(std::size_t id) const { return scratch_.file(std::to_string(id) + ".json"); }
std::string Launcher::progress_file(std::size_t id) const {
  return (in_memory_ ? *in_memory_ : scratch_).file(std::to_string(id) + ".progress");
}
std::string Launcher::counters_file(std::size_t id) const { return scratch_.file(std::to_string(id) + ".counters"); }

std::vector<FinishedJob> run_each(Launcher& launcher, std::vector<Job> waiting, std::size_t at_once) {
  std::vector<FinishedJob> finished;
  while (!waiting.empty() || !launcher.running().empty()) {
    const std::optional<std::size_t> next = next_job(waiting, launcher.running());
    if (next && launcher.running().size() < at_once) {
      launcher.start(waiting[*next]);
      waiting.erase(waiting.begin() + static_cast<std::ptrdiff_t>(*next));
    } else {
      for (FinishedJob& job : launcher.wait(std::chrono::seconds(1))) finished.push_back(std::move(job));
    }
  }
  return finished;
}

}  // namespace shakedown
