#include "run/schedule.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "process/scratch_folder.hpp"
#include "protocol/attachment.hpp"
#include "run/foreign.hpp"
#include "run/judge.hpp"

namespace shakedown {
namespace {

// Reads just past the limit, and never waits: the sample may have left anything there, a pipe too.
std::optional<std::string> read_result_file(const std::string& path) {
  const Descriptor descriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (fstat(descriptor.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  std::string text(result_file_limit + 1, '\0');
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(read(descriptor.get(), text.data(), text.size()), 0)));
  return text;
}

class Schedule {
 public:
  Schedule(Children& children, std::vector<Job> waiting, Report& report, const Observer& observer)
      : children_(children), round_(std::move(waiting)), waiting_(round_), report_(report), observer_(observer) {}

  void run() {
    do {
      start_more();
      wait_for_one();
    } while (has_more() || !running_.empty());
    report_.running.clear();
  }

 private:
  bool has_more() {
    if (waiting_.empty()) {
      waiting_ = round_ = next_round(std::move(round_), report_);
      if (report_.options.duration) report_.planned += round_.size();
    }
    return !waiting_.empty();
  }

  void start_more() {
    const std::size_t already_started = running_.size();
    while (running_.size() < report_.options.jobs && has_more()) {
      const std::optional<std::size_t> next = next_job(waiting_, running_);
      if (!next) break;
      const Job job = waiting_[*next];
      waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(*next));
      if (job.program->verdict) {
        record(job, *job.program->verdict);
        if (waiting_.empty()) break;  // or rounds of these alone would never look for a signal
      } else {
        running_.push_back(job);
        ids_.push_back(next_id_++);
      }
    }

    report_.running.clear();
    for (const Job& job : running_) report_.running.push_back({job.program->name, job.device, job.attempt});
    observer_.changed();
    for (std::size_t i = already_started; i < running_.size(); ++i) children_.start(ids_[i], command(i));
  }

  std::string result_file(std::size_t id) const { return scratch_.file(std::to_string(id) + ".json"); }
  std::string journal_file(std::size_t id) const { return scratch_.file(std::to_string(id) + ".journal"); }

  Command command(std::size_t place) const {
    const Job& job = running_[place];
    const RunOptions& options = report_.options;
    Command command;
    std::vector<std::string>& argv = command.argv = options.selection.launcher;
    argv.push_back(job.program->path);
    argv.insert(argv.end(), job.program->arguments.begin(), job.program->arguments.end());
    command.timeout_seconds = options.timeout_seconds();
    command.environment = native_environment();
    if (job.program->injection) command.environment = job.program->injection->prepare(journal_file(ids_[place]));
    if (job.program->foreign) {
      command.folder = std::filesystem::path(job.program->path).parent_path();
      put_gpu_first(report_.machine, job.device, command.environment);
      return command;
    }
    argv.insert(argv.end(), {"--device", std::to_string(job.device), "--json", result_file(ids_[place])});
    if (options.bench) argv.emplace_back("--bench");
    if (options.require_gpu) argv.emplace_back("--require-gpu");
    return command;
  }

  void wait_for_one() {
    std::vector<Children::Finished> finished = children_.wait(std::chrono::milliseconds(0));
    while (!running_.empty() && finished.empty()) {
      observer_.waiting();
      finished = children_.wait(std::chrono::milliseconds(250));
    }
    for (const auto& [id, outcome] : finished) {
      const auto place = std::find(ids_.begin(), ids_.end(), id) - ids_.begin();
      Result result =
          running_[place].program->foreign ? judge_foreign(outcome) : judge(outcome, read_result_file(result_file(id)));
      const JournalEntries journal = read_journal(journal_file(id));
      if (running_[place].program->injection) demand_attachment(journal, result);
      for (const std::string& file : {result_file(id), journal_file(id)}) unlink(file.c_str());
      record(running_[place], std::move(result), journal);
      running_.erase(running_.begin() + place);
      ids_.erase(ids_.begin() + place);
    }
  }

  void record(const Job& job, Result result, const JournalEntries& journal = {}) {
    result.sample = job.program->name;
    result.device = job.device;
    result.attempt = job.attempt;
    result.by_exit_code = job.program->foreign;
    result.known_failure.clear();  // that is for the user to say, not the sample
    apply_demands(report_.options, result);
    observer_.review(job, journal, result);
    report_.add(result);
    observer_.finished(result);
  }

  Children& children_;
  std::vector<Job> round_;
  std::vector<Job> waiting_;
  std::vector<Job> running_;
  std::vector<std::size_t> ids_;  // of the running jobs, in the same order
  std::size_t next_id_ = 0;
  Report& report_;
  const Observer& observer_;
  ScratchFolder scratch_;
};

}  // namespace

void run_jobs(Children& children, std::vector<Job> waiting, Report& report, const Observer& observer) {
  Schedule(children, std::move(waiting), report, observer).run();
}

}  // namespace shakedown
