// Run::progress is apart from the rest of Run, since JSON is slow to compile.
#include <cstdio>
#include <fstream>

#include <shakedown/json.hpp>
#include <shakedown/platform.hpp>
#include <shakedown/run.hpp>

namespace shakedown {

// The file is replaced whole, so the runner never reads half of it. If that fails, the runner sees no progress.
void Run::progress(const std::vector<Metric>& figures) {
  const std::string path = environment_text(progress_file_variable);
  if (path.empty()) return;
  Result so_far;
  so_far.message = "progress report " + std::to_string(++progress_reports_);  // No two reports have the same text.
  if (!simulated) so_far.metrics = figures;
  const std::string draft = path + ".new";
  if (std::ofstream(draft) << json_text(so_far) << std::flush) std::rename(draft.c_str(), path.c_str());
}

}  // namespace shakedown
