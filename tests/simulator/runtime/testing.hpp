// What the runtime's tests share. Each program holds many cases, and its first argument names one.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? void() : fail(#condition, "is false", __LINE__))
#define GIVES(call, error) expect_status(call, error, #call, __LINE__)
#define OK(call) GIVES(call, cudaSuccess)

[[noreturn]] inline void fail(const char* text, const char* outcome, int line) {
  printf("Line %d: %s %s\n", line, text, outcome);
  exit(2);
}

// It also checks the last error, and so clears it.
inline void expect_status(cudaError_t actual, cudaError_t expected, const char* call, int line) {
  if (actual != expected) fail(call, cudaGetErrorName(actual), line);
  const cudaError_t last = cudaGetLastError();
  if (expected != cudaErrorNotReady && last != expected) {
    fail("the last error is", cudaGetErrorName(last), line);
  }
}

struct Case {
  const char* name;
  void (*run)();
};

// clang-format off
#define CASE(name) {#name, name}
// clang-format on

// "all" runs every case.
template <int count>
bool run_cases(const Case (&cases)[count], const char* name) {
  bool found = false;
  for (const Case& one : cases) {
    if (strcmp(name, "all") != 0 && strcmp(name, one.name) != 0) continue;
    printf("%s\n", one.name);
    one.run();
    OK(cudaDeviceSynchronize());
    found = true;
  }
  return found;
}

static __global__ void set(int* cell, int value) { *cell = value; }
static __global__ void add(int* cell, int value) { *cell += value; }

inline int* device_ints(int count = 1) {
  int* cells = nullptr;
  OK(cudaMalloc(&cells, count * sizeof(int)));
  OK(cudaMemset(cells, 0, count * sizeof(int)));
  OK(cudaDeviceSynchronize());
  return cells;
}

inline int* pinned_int(int value = 0) {
  int* cell = nullptr;
  OK(cudaMallocHost(&cell, sizeof(int)));
  *cell = value;
  return cell;
}

inline int value_of(const int* cell) {
  int value = -1;
  OK(cudaDeviceSynchronize());
  OK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDefault));
  return value;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline cudaEvent_t record(cudaStream_t stream) {
  cudaEvent_t event = nullptr;
  OK(cudaEventCreate(&event));
  OK(cudaEventRecord(event, stream));
  return event;
}

inline cudaGraph_t new_graph() {
  cudaGraph_t graph = nullptr;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

inline cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned flags = 0) {
  cudaGraphExec_t exec = nullptr;
  OK(cudaGraphInstantiate(&exec, graph, flags));
  return exec;
}

inline cudaGraphNode_t add_kernel(cudaGraph_t graph, cudaGraphNode_t after, int* cell, int value) {
  void* arguments[] = {&cell, &value};
  const cudaKernelNodeParams launch{reinterpret_cast<void*>(add), 1, 1, 0, arguments, nullptr};
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddKernelNode(&node, graph, &after, after != nullptr ? 1 : 0, &launch));
  return node;
}

template <class Queue>
cudaGraph_t capture(cudaStream_t stream, const Queue& queue) {
  cudaGraph_t graph = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  queue();
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}
