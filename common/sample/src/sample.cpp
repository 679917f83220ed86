#include <shakedown/sample.hpp>

#include <unistd.h>

#include <chrono>
#include <new>

#include <shakedown/command_line.hpp>
#include <shakedown/json.hpp>
#include <shakedown/needs_check.hpp>
#include <shakedown/platform.hpp>
#include <shakedown/text.hpp>

#include "arguments.hpp"
#include "bench_size.hpp"
#include "lesson_verdict.hpp"
#include "memory_probe.hpp"
#ifdef SHAKEDOWN_SIMULATOR
#include <shakedown/simulated_gpus.hpp>
#endif

namespace shakedown {
namespace {

void call_lesson(Lesson lesson, Run& run) {
  try {
    CUDA_CHECK(cudaSetDevice(run.device()));
    const Step step("lesson");
    lesson(run);
    CUDA_CHECK(cudaGetLastError());  // a launch that nobody checked; the synchronize would not report it
    CUDA_CHECK(cudaDeviceSynchronize());
  } catch (const std::bad_alloc&) {
    fail_bad_alloc();
  }
}

Result run_lesson(Lesson lesson, Run& run) {
  LessonRecord record;
  try {
    call_lesson(lesson, run);
  } catch (const Failure& failure) {
    record.thrown_failure = failure;
  } catch (const std::exception& error) {
    record.exception = error.what();
  }
  record.values_compared = run.values_compared();
  record.first_failure = first_failure();

  Result result = judge_lesson(record);
  result.metrics = run.metrics();
  result.timelines = run.timelines();
  result.gpu_clock = run.gpu_clock();
  return result;
}

NeedsReport ask_for_needs(const Description& sample, const Arguments& arguments) {
#ifdef SHAKEDOWN_SIMULATOR
  return ask_simulated_gpus(sample, arguments.required, arguments.settings.device, read_simulated_gpus());
#else
  return ask_this_machine(sample, arguments.required, arguments.settings.device);
#endif
}

Result decide_and_run(const Description& sample, Arguments& arguments, Lesson lesson) {
  const NeedsReport gate = ask_for_needs(sample, arguments);
  if (!gate.gpu) return gate.verdict;
  const DeviceFacts& gpu = *gate.gpu;
  print("{} on GPU {}, {}{}\n", sample.name, arguments.settings.device, gpu.name,
        gpu.emulated_board ? ", emulating " + gpu.emulated_board->name : "");
  if (gate.verdict.status == Status::waived && !sample.otherwise.empty()) {
    print("For the portable way, see {}.\n", sample.otherwise);
  }
  if (gate.verdict.status != Status::passed) return gate.verdict;

  for (const SizeOption& size : arguments.sizes_to_fit) arguments.settings.sizes[size.name] = bench_size(size, gpu);
  seed_random(arguments.seed);
  set_gpu_to_probe(gpu);
  Run run(sample, arguments.settings, gpu);
  return run_lesson(lesson, run);
}

int give_verdict(const Description& sample, Arguments& arguments, Lesson lesson) {
  const auto start = std::chrono::steady_clock::now();
  Result result = decide_and_run(sample, arguments, lesson);
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  result.sample = sample.name;
  result.device = arguments.settings.device;
  result.simulated = simulated;
  result.workload = sample.workload;
  result.sizes = arguments.settings.sizes;

  try {
    if (arguments.json_file) arguments.json_file->write(json_text(result, 2) + "\n");
    // The runner gives the verdict itself, and it may be another.
    if (arguments.json_file && !environment_text(progress_file_variable).empty()) return exit_code_for(result.status);
  } catch (const std::system_error& error) {
    result.fail(Cause::setup, fmt::format("{}; the verdict was {}", error.what(), verdict_line(result)));
  }
  print("{}", closing_lines(result));
  return exit_code_for(result.status);
}

}  // namespace

Sample::Sample(std::string summary, const char* name, const char* topic, Build build) {
  description_.name = name;
  description_.topic = topic;
  description_.summary = std::move(summary);
  description_.build = std::move(build);
  description_.simulated = simulated;
}

Sample& Sample::needs(Need need) {
  if (!need.is(Capability::gpu)) description_.needs.push_back(need);
  return *this;
}

Sample& Sample::uses_if_present(Need need) {
  description_.uses_if_present.push_back(need);
  return *this;
}

Sample& Sample::otherwise(std::string portable_sample) {
  description_.otherwise = std::move(portable_sample);
  return *this;
}

Sample& Sample::option(SizeOption option, Scale scale) {
  if (scale != Scale::fixed) option.scale = scale;
  description_.options.push_back(option);
  return *this;
}

Sample& Sample::option(TextOption option) {
  text_options_.push_back(option);
  return *this;
}

Sample& Sample::when_simulated(const SizeOption& option, std::size_t size) {
  for (SizeOption& declared : description_.options) {
    if (simulated && std::string_view(declared.name) == option.name) declared.quick = size;
  }
  return *this;
}

Sample& Sample::workload(int revision) {
  description_.workload = revision;
  return *this;
}

Sample& Sample::timeout(int seconds) {
  description_.timeout_seconds = seconds;
  return *this;
}

Sample& Sample::needs_gpu_alone() {
  description_.needs_gpu_alone = true;
  return *this;
}

int Sample::main(int argc, char** argv, Lesson lesson) const {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // in a pipe too, so that a crash loses no line
  try {
    Arguments arguments = parse_arguments(description_, argc, argv, text_options_);
    if (!arguments.describe) return give_verdict(description_, arguments, lesson);
    print("{}", json_text(description_, 2) + "\n");
    return exit_passed;
  } catch (const HelpWanted& help) {
    print("{}", help.text);
    return exit_passed;
  } catch (const UsageError& error) {
    write_all(STDERR_FILENO,
              fmt::format("{0}: {1}\nUsage: {0} [OPTION...]; --help lists them.\n", description_.name, error.what()));
    return exit_usage;
  }
}

}  // namespace shakedown
