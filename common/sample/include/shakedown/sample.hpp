// The one header that a sample includes. It pulls in the CUDA runtime and light standard headers only.
#pragma once

#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include <cuda_runtime.h>

#include <shakedown/check.hpp>
#include <shakedown/compat.hpp>
#include <shakedown/data.hpp>
#include <shakedown/description.hpp>
#include <shakedown/handles.hpp>
#include <shakedown/out_of_memory.hpp>
#include <shakedown/resources.hpp>
#include <shakedown/run.hpp>
#include <shakedown/step.hpp>
#include <shakedown/timeline.hpp>
#include <shakedown/timing.hpp>

// shakedown_add_sample() defines these.
#ifndef SHAKEDOWN_SAMPLE_NAME
#define SHAKEDOWN_SAMPLE_NAME "sample"
#define SHAKEDOWN_SAMPLE_TOPIC ""
#define SHAKEDOWN_ARCHITECTURES ""
#endif

#ifdef __CUDA_ARCH_LIST__
#define SHAKEDOWN_VIRTUAL_ARCHITECTURES __CUDA_ARCH_LIST__
#else
#define SHAKEDOWN_VIRTUAL_ARCHITECTURES
#endif

namespace shakedown {

using Lesson = void (*)(Run& run);

// A sample's declaration: what it shows, what it needs, and its options.
class Sample {
 public:
  explicit Sample(std::string summary, const char* name = SHAKEDOWN_SAMPLE_NAME,
                  const char* topic = SHAKEDOWN_SAMPLE_TOPIC,
                  Build build = {CUDART_VERSION, SHAKEDOWN_ARCHITECTURES, {SHAKEDOWN_VIRTUAL_ARCHITECTURES}});

  // Without this the sample is WAIVED. Every sample needs `gpu` already.
  Sample& needs(Need need);
  // The lesson asks `run.has(need)` before it uses this.
  Sample& uses_if_present(Need need);
  // The sample that a waiver points to.
  Sample& otherwise(std::string portable_sample);
  Sample& option(SizeOption option, Scale scale = Scale::fixed);  // It takes an `Option` too.
  Sample& option(TextOption option);
  // Another default for a declared option, on the simulated GPU alone, where the usual one would take too long.
  Sample& when_simulated(const SizeOption& option, std::size_t size);
  // Raise this from 1 when the benchmark starts to do other work, so that its speed is not compared with older reports.
  Sample& workload(int revision);
  // How long the runner lets the sample go without ending or calling `run.progress`, unless the user gives --timeout.
  Sample& timeout(int seconds);
  // The runner starts no other sample on this GPU while this one runs.
  Sample& needs_gpu_alone();

  // Checks the needs, calls the lesson, gives the verdict, and returns the exit code.
  int main(int argc, char** argv, Lesson lesson) const;

 private:
  Description description_;
  std::vector<TextOption> text_options_;
};

}  // namespace shakedown
