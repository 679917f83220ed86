// Usage: ordering CASE [broken]. Each case is sound, and has a twin that lacks one piece of order, and must fail.
#include <pthread.h>

#include "testing.hpp"

namespace {

bool sound = true;

void event_between_streams() {
  int* cell = device_ints();
  cudaStream_t first = new_stream(), second = new_stream();
  set<<<1, 1, 0, first>>>(cell, 1);
  cudaEvent_t done = record(first);
  if (sound) OK(cudaStreamWaitEvent(second, done));
  add<<<1, 1, 0, second>>>(cell, 2);
  EXPECT(value_of(cell) == 3);
}

void event_recorded_too_early() {
  int* cell = device_ints();
  cudaStream_t first = new_stream(), second = new_stream();
  cudaEvent_t done = record(first);
  set<<<1, 1, 0, first>>>(cell, 1);
  if (sound) OK(cudaEventRecord(done, first));
  OK(cudaStreamWaitEvent(second, done));
  OK(cudaEventRecord(done, first));  // A wait takes the event as it was.
  add<<<1, 1, 0, second>>>(cell, 2);
  EXPECT(value_of(cell) == 3);
}

void legacy_stream() {
  int* cell = device_ints();
  cudaStream_t stream = new_stream(sound ? cudaStreamDefault : cudaStreamNonBlocking);
  set<<<1, 1, 0, stream>>>(cell, 1);
  add<<<1, 1>>>(cell, 2);
  add<<<1, 1, 0, stream>>>(cell, 4);
  OK(cudaStreamDestroy(stream));
  add<<<1, 1>>>(cell, 8);
  EXPECT(value_of(cell) == 15);
}

void host_waits() {
  int* cell = device_ints();
  cudaStream_t first = new_stream(), second = new_stream();
  set<<<1, 1, 0, first>>>(cell, 1);
  OK(cudaStreamSynchronize(sound ? first : second));
  add<<<1, 1, 0, second>>>(cell, 2);
  EXPECT(value_of(cell) == 3);
}

void host_polls() {
  int* cell = device_ints();
  cudaStream_t first = new_stream(), second = new_stream();
  set<<<1, 1, 0, first>>>(cell, 1);
  cudaEvent_t done = record(first);
  while (cudaEventQuery(done) == cudaErrorNotReady && sound) continue;
  add<<<1, 1, 0, second>>>(cell, 2);
  EXPECT(value_of(cell) == 3);
}

// Work that ran only because the queue was full is ordered by nothing.
void full_queue() {
  int *cell = device_ints(), *other = device_ints();
  cudaStream_t first = new_stream(), second = new_stream();
  set<<<1, 1, 0, first>>>(cell, 1);
  for (int i = 0; i < 1500; ++i) OK(cudaMemsetAsync(other, 0, sizeof(int), first));
  add<<<1, 1, 0, sound ? first : second>>>(cell, 2);
  EXPECT(value_of(cell) == 3);
}

void memset_returns_early() {
  int* cell = device_ints();
  OK(cudaMemset(cell, 0, sizeof(int)));
  if (sound) OK(cudaStreamSynchronize(nullptr));
  add<<<1, 1, 0, new_stream()>>>(cell, 2);
  EXPECT(value_of(cell) == 2);
}

void pageable_copy_returns_early() {
  int *cell = device_ints(), pageable = 1;
  OK(cudaMemcpy(cell, sound ? pinned_int(1) : &pageable, sizeof(int), cudaMemcpyHostToDevice));
  add<<<1, 1, 0, new_stream()>>>(cell, 2);
  EXPECT(value_of(cell) == 3);
}

void two_copies() {
  int *cell = device_ints(), *host = pinned_int(5);
  cudaStream_t up = new_stream(), down = sound ? up : new_stream();
  OK(cudaMemcpyAsync(cell, host, sizeof(int), cudaMemcpyHostToDevice, up));
  OK(cudaMemcpyAsync(pinned_int(), cell, sizeof(int), cudaMemcpyDeviceToHost, down));
  EXPECT(value_of(cell) == 5);
}

void per_thread_streams() {
  int* cell = device_ints();
  const auto in_thread = [](void* shared) -> void* {
    set<<<1, 1, 0, cudaStreamPerThread>>>(static_cast<int*>(shared), 1);
    if (sound) OK(cudaStreamSynchronize(cudaStreamPerThread));
    return nullptr;
  };
  pthread_t thread{};
  EXPECT(pthread_create(&thread, nullptr, in_thread, cell) == 0 && pthread_join(thread, nullptr) == 0);
  add<<<1, 1, 0, cudaStreamPerThread>>>(cell, 2);
  EXPECT(value_of(cell) == 3);
}

void free_in_another_stream() {
  int* cell = nullptr;
  cudaStream_t user = new_stream(), freer = new_stream();
  OK(cudaMallocAsync(&cell, sizeof(int), user));
  OK(cudaStreamSynchronize(user));
  set<<<1, 1, 0, user>>>(cell, 1);
  if (sound) OK(cudaStreamWaitEvent(freer, record(user)));
  OK(cudaFreeAsync(cell, freer));
}

void use_before_allocation() {
  int* cell = nullptr;
  cudaStream_t allocator = new_stream(), user = new_stream();
  OK(cudaMallocAsync(&cell, sizeof(int), allocator));
  if (sound) OK(cudaStreamWaitEvent(user, record(allocator)));
  set<<<1, 1, 0, user>>>(cell, 1);
  EXPECT(value_of(cell) == 1);
}

// cudaFree waits for the GPU, but not if the memory came from a pool.
void free_waits() {
  int* cell = device_ints();
  cudaStream_t stream = new_stream();
  if (!sound) OK(cudaMallocAsync(&cell, sizeof(int), stream));
  OK(cudaStreamSynchronize(stream));
  set<<<1, 1, 0, stream>>>(cell, 1);
  OK(cudaStreamSynchronize(nullptr));
  GIVES(cudaStreamQuery(stream), cudaErrorNotReady);
  cudaFree(cell);
  if (sound) OK(cudaStreamQuery(stream));
}

void graph_branches() {
  int* cell = device_ints();
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t first = add_kernel(graph, nullptr, cell, 1);
  add_kernel(graph, sound ? first : nullptr, cell, 2);
  OK(cudaGraphLaunch(instantiate(graph), nullptr));
  EXPECT(value_of(cell) == 3);
}

void captured_branches() {
  int* cell = device_ints();
  cudaStream_t trunk = new_stream(), branch = new_stream();
  cudaGraph_t graph = capture(trunk, [&] {
    OK(cudaStreamWaitEvent(branch, record(trunk)));
    add<<<1, 1, 0, branch>>>(cell, 1);
    if (sound) OK(cudaStreamWaitEvent(trunk, record(branch)));
    add<<<1, 1, 0, trunk>>>(cell, 2);
    OK(cudaStreamWaitEvent(trunk, record(branch)));
  });
  OK(cudaGraphLaunch(instantiate(graph), trunk));
  EXPECT(value_of(cell) == 3);
}

// The launches of one instantiated graph wait for each other. Those of two do not.
void graph_in_two_streams() {
  int* cell = device_ints();
  cudaGraph_t graph = new_graph();
  add_kernel(graph, nullptr, cell, 1);
  cudaGraphExec_t exec = instantiate(graph);
  OK(cudaGraphLaunch(exec, new_stream()));
  OK(cudaGraphLaunch(sound ? exec : instantiate(graph), new_stream()));
  EXPECT(value_of(cell) == 2);
}

void copy_between_gpus() {
  int* near = device_ints();
  OK(cudaSetDevice(1));
  int* far = device_ints();
  set<<<1, 1>>>(far, 7);
  OK(cudaSetDevice(0));
  OK(sound ? cudaMemcpyPeer(near, 0, far, 1, sizeof(int)) : cudaMemcpyPeerAsync(near, 0, far, 1, sizeof(int)));
  OK(cudaSetDevice(1));
  OK(cudaDeviceSynchronize());
  OK(cudaSetDevice(0));
  EXPECT(value_of(near) == 7);
}

// A random program of launches, events and waits, whose order is worked out here as plain sets of launches.
// Two launches share a cell if they are ordered, and the broken twin adds one pair that is not.
constexpr int launch_count = 32, stream_count = 5, step_count = 90;

__global__ void meet(int* cells, int self, unsigned partners) {
  const int other = threadIdx.x;
  if ((partners >> other & 1) == 0) return;
  if (self < other) cells[self * launch_count + other] = 1;
  if (self > other && cells[other * launch_count + self] != 1) cells[0] = 1;
}

struct RandomProgram {
  enum Kind { launch, record_event, wait_event, wait_on_host };
  struct Step {
    Kind kind;
    int stream, event;
  };

  // Stream 0 is the legacy stream, 1 and 2 are blocking, and the others are not.
  explicit RandomProgram(unsigned seed) {
    unsigned streams[stream_count] = {}, events[2] = {}, host = 0;
    for (Step& step : steps) {
      const int roll = rand_r(&seed) % 16;
      step = {roll == 15 ? wait_on_host : static_cast<Kind>(roll % 3), rand_r(&seed) % stream_count, rand_r(&seed) % 2};
      if (step.kind == launch && launches == launch_count) step.kind = record_event;
      unsigned& before = streams[step.stream];
      if (step.kind == wait_on_host) {
        host |= step.stream == 0 ? before | streams[1] | streams[2] : before;
        continue;
      }
      if (step.stream == 0) before |= streams[1] | streams[2];
      if (step.stream <= 2) before |= streams[0];
      if (step.kind == record_event) events[step.event] = before;
      if (step.kind == wait_event) before |= events[step.event];
      if (step.kind == launch) before = add_launch(before | host);
    }
  }

  unsigned add_launch(unsigned before) {
    for (int earlier = 0; earlier < launches; ++earlier) {
      if ((before >> earlier & 1) != 0) pair(earlier, launches);
    }
    return before | 1U << launches++;
  }

  void pair(int first, int second) {
    partners[first] |= 1U << second;
    partners[second] |= 1U << first;
  }

  void pair_two_unordered(unsigned seed) {
    int first = 0, second = 0;
    while (first == second || (partners[first] >> second & 1) != 0) {
      first = rand_r(&seed) % launches;
      second = rand_r(&seed) % launches;
    }
    pair(first, second);
  }

  void run() const {
    int *cells = device_ints(launch_count * launch_count), launched = 0;
    cudaStream_t streams[] = {nullptr, new_stream(0), new_stream(0), new_stream(), new_stream()};
    cudaEvent_t events[] = {record(nullptr), record(nullptr)};
    for (const Step& step : steps) {
      cudaStream_t stream = streams[step.stream];
      if (step.kind == record_event) OK(cudaEventRecord(events[step.event], stream));
      if (step.kind == wait_event) OK(cudaStreamWaitEvent(stream, events[step.event]));
      if (step.kind == wait_on_host) OK(cudaStreamSynchronize(stream));
      if (step.kind != launch) continue;
      meet<<<1, launch_count, 0, stream>>>(cells, launched, partners[launched]);
      ++launched;
    }
    EXPECT(value_of(cells) == 0);
  }

  Step steps[step_count]{};
  unsigned partners[launch_count] = {};
  int launches = 0;
};

void random_programs() {
  const char* chosen = getenv("PROGRAM_SEED");
  for (unsigned seed = chosen != nullptr ? strtoul(chosen, nullptr, 10) : 1, left = sound ? 50 : 1; left > 0; --left) {
    RandomProgram program(++seed);
    if (!sound) program.pair_two_unordered(seed);
    program.run();
  }
}

const Case cases[] = {
    CASE(event_between_streams),
    CASE(event_recorded_too_early),
    CASE(legacy_stream),
    CASE(host_waits),
    CASE(host_polls),
    CASE(full_queue),
    CASE(memset_returns_early),
    CASE(pageable_copy_returns_early),
    CASE(two_copies),
    CASE(per_thread_streams),
    CASE(free_in_another_stream),
    CASE(use_before_allocation),
    CASE(free_waits),
    CASE(graph_branches),
    CASE(captured_branches),
    CASE(graph_in_two_streams),
    CASE(copy_between_gpus),
    CASE(random_programs),
};

}  // namespace

int main(int argc, char** argv) {
  sound = argc < 3;
  return argc > 1 && run_cases(cases, argv[1]) ? 0 : 2;
}
