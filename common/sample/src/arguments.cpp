#include "arguments.hpp"

#include <limits>

#include <shakedown/command_line.hpp>
#include <shakedown/needs_check.hpp>
#include <shakedown/number.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

CommandLine command_line_of(const Description& sample) {
  CommandLine line(sample.name, sample.summary);
  line.option("device", "N", "the GPU to run on (default: 0)")
      .flag("require-gpu", "fail, rather than waive, if there is no GPU")
      .flag("bench", "full sizes, repeats and medians")
      .option("seed", "N", "for the random inputs (default: 1)")
      .option("json", "FILE", "write the result there; - is standard output")
      .flag("describe", "print the name, topic, summary and needs as JSON");
  for (const SizeOption& size : sample.options) {
    line.option(size.name, "N",
                fmt::format("{} (default: {}; with --bench: {}{})", size.help, size.quick, size.bench,
                            size.scale == Scale::fixed ? "" : ", or less on a small GPU"));
  }
  return line;
}

std::string needs_and_exit_codes(const Description& sample) {
  std::string text = "\nNeeds:\n";
  for (const Need& need : sample.needs) text += fmt::format("  {:<28}{}\n", need.name(), need.sentence());
  return text + "\nExit code: 0 PASSED, 77 WAIVED, 1 FAILED, 64 bad arguments.\n";
}

// An earlier result goes at once, so that it can't pass for this run's if this one is refused or dies.
std::unique_ptr<OutputFile> open_result_file(const std::string& path) {
  auto file = std::make_unique<OutputFile>(path, json_with("a sample's result", {"sample", "status", "attempt"}));
  try {
    if (std::filesystem::exists(file->path())) file->mark_incomplete();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): writing the result will fail too, and say so
  }
  return file;
}

}  // namespace

Arguments parse_arguments(const Description& sample, int argc, const char* const* argv,
                          const std::vector<TextOption>& text_options) {
  CommandLine line = command_line_of(sample);
  for (const TextOption& text : text_options) line.option(text.name, text.placeholder, text.help);
  line.parse(argc, argv, needs_and_exit_codes(sample));

  Arguments arguments;
  arguments.describe = line.has("describe");
  if (const auto path = line.value("json"); path && !arguments.describe) {
    arguments.json_file = open_result_file(*path);
  }
  if (const auto seed = line.value("seed")) {
    arguments.seed = parse_whole_number("--seed", *seed, 0, std::numeric_limits<std::uint64_t>::max());
  }

  if (!arguments.describe) arguments.required = required_needs({}, line.has("require-gpu"));

  Settings& settings = arguments.settings;
  settings.device = chosen_device(line.value("device"));
  settings.bench = line.has("bench");
  if (simulated && settings.bench) throw UsageError("--bench needs a real GPU: the simulated one has no speed");
  for (const SizeOption& size : sample.options) {
    const std::size_t fallback = settings.bench ? size.bench : size.quick;
    const std::optional<std::string> given = line.value(size.name);
    settings.sizes[size.name] =
        given ? parse_whole_number(fmt::format("--{}", size.name), *given, 1, size.limit) : fallback;
    if (settings.bench && !given) arguments.sizes_to_fit.push_back(size);
  }
  for (const TextOption& text : text_options) {
    if (const auto given = line.value(text.name)) settings.texts[text.name] = *given;
  }
  return arguments;
}

}  // namespace shakedown
