// Takes the figures that explain an out-of-memory error, while the memory is still held.
#pragma once

#include <string>

#include <shakedown/facts.hpp>
#include <shakedown/out_of_memory.hpp>

namespace shakedown {

// The harness names the GPU beforehand, since a process that is out of memory may not get to ask.
void set_gpu_to_probe(const DeviceFacts& gpu);

[[noreturn]] void fail_out_of_memory(const std::string& what, Request request);  // after a CUDA call said so
[[noreturn]] void fail_bad_alloc();
[[noreturn]] void fail_unavailable(const std::string& what);

}  // namespace shakedown
