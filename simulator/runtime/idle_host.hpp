// A host can also wait for the GPU with no CUDA call: for a host function's signal, or for a flag in mapped memory.
// Work that runs only at a call would leave it waiting forever. So once a program has either means, a thread runs the
// queued work once the host has made no call for a whole period of two seconds.
#pragma once

namespace shakedown::sim::runtime {

void watch_for_idle_host();
void note_host_activity();
void stop_watching_host();

}  // namespace shakedown::sim::runtime
