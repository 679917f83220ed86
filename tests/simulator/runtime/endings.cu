// Usage: endings CASE. Cases that ruin or end their process. Each returns 0 from main, and prints "as expected" once
// its own checks have passed, so the exit status is the simulator's doing.
#include <assert.h>
#include <unistd.h>

#include "testing.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the compiler calls this name
extern "C" void** __cudaRegisterFatBinary(void* wrapper);

namespace {

__global__ void refuses(int value) { assert(value == 0); }
__global__ void traps() { __trap(); }
__global__ void speaks() { printf("as expected\n"); }

void as_expected() { printf("as expected\n"); }

// A fault shows at the wait, and not at the launch. From then on every call gives it.
void expect_sticky(cudaError_t error) {
  OK(cudaGetLastError());
  GIVES(cudaDeviceSynchronize(), error);
  void* innocent = nullptr;
  GIVES(cudaMalloc(&innocent, 4), error);
  GIVES(cudaDeviceReset(), error);
  as_expected();
}

void overrun() {
  set<<<1, 1>>>(device_ints() + 1, 0);
  expect_sticky(cudaErrorIllegalAddress);
}

void misaligned() {
  set<<<1, 1>>>(reinterpret_cast<int*>(reinterpret_cast<char*>(device_ints(2)) + 1), 0);
  expect_sticky(cudaErrorMisalignedAddress);
}

void assertion() {
  refuses<<<1, 1>>>(1);
  expect_sticky(cudaErrorAssert);
}

void trap() {
  static cudaError_t told = cudaSuccess;
  traps<<<1, 1>>>();
  OK(cudaStreamAddCallback(nullptr, [](cudaStream_t, cudaError_t status, void*) { told = status; }, nullptr, 0));
  OK(cudaLaunchHostFunc(nullptr, [](void*) { told = cudaSuccess; }, nullptr));
  GIVES(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
  EXPECT(told == cudaErrorLaunchFailure);
  as_expected();
}

void use_after_free_in_stream() {
  int* cell = nullptr;
  OK(cudaMallocAsync(&cell, 4, nullptr));
  OK(cudaFreeAsync(cell, nullptr));
  set<<<1, 1>>>(cell, 1);
  expect_sticky(cudaErrorIllegalAddress);
}

void no_peer_access() {
  int* cell = device_ints();
  OK(cudaSetDevice(1));
  set<<<1, 1>>>(cell, 1);
  expect_sticky(cudaErrorIllegalAddress);
}

void no_pool_access() {
  cudaMemLocation host{cudaMemLocationTypeHost, 0};
  cudaMemPool_t pool = nullptr;
  int* cell = nullptr;
  OK(cudaMemGetDefaultMemPool(&pool, &host, cudaMemAllocationTypePinned));
  OK(cudaMallocFromPoolAsync(&cell, 4, pool, nullptr));
  set<<<1, 1>>>(cell, 1);
  expect_sticky(cudaErrorIllegalAddress);
}

void not_simulated() {
  cudaIpcMemHandle_t handle;
  GIVES(cudaIpcGetMemHandle(&handle, device_ints()), cudaErrorNotSupported);
  GIVES(cudaDeviceSynchronize(), cudaErrorNotSupported);
  as_expected();
}

void foreign_code() {
  static const unsigned contents[] = {0xba55ed50, 0};
  struct {
    unsigned magic, version;
    const void *contents, *unused;
  } wrapper{0x466243b1, 1, contents, nullptr};
  __cudaRegisterFatBinary(&wrapper);
  GIVES(cudaDeviceSynchronize(), cudaErrorNotSupported);
  as_expected();
}

void unread_refusal() {
  speaks<<<1, 2048>>>();
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  as_expected();
}

void fault_at_exit() {
  set<<<1, 1>>>(device_ints() + 1, 0);
  as_expected();
}

void work_at_exit() { speaks<<<1, 1>>>(); }

struct Late {
  bool speaks_last = false;
  ~Late() {
    if (!speaks_last) return;
    int* cell = device_ints();
    add<<<1, 1>>>(cell, 2);
    EXPECT(value_of(cell) == 2);
    OK(cudaFree(cell));
    speaks<<<1, 1>>>();
  }
} late;

void static_destructor() {
  add<<<1, 1>>>(device_ints(), 1);
  OK(cudaDeviceSynchronize());
  late.speaks_last = true;
}

void host_waits_with_no_call() {
  int* flag = pinned_int();
  set<<<1, 1>>>(flag, 1);
  while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) == 0) usleep(10'000);
  as_expected();
}

// Prints the order in which eight streams ran.
void order_of_streams() {
  for (const char* digit = "01234567"; *digit != 0; ++digit) {
    OK(cudaLaunchHostFunc(
        new_stream(), [](void* text) { putchar(*static_cast<char*>(text)); }, const_cast<char*>(digit)));
  }
  OK(cudaDeviceSynchronize());
}

const Case cases[] = {
    CASE(overrun),
    CASE(misaligned),
    CASE(assertion),
    CASE(trap),
    CASE(use_after_free_in_stream),
    CASE(no_peer_access),
    CASE(no_pool_access),
    CASE(not_simulated),
    CASE(foreign_code),
    CASE(unread_refusal),
    CASE(fault_at_exit),
    CASE(work_at_exit),
    CASE(static_destructor),
    CASE(host_waits_with_no_call),
    CASE(order_of_streams),
};

}  // namespace

int main(int argc, char** argv) {
  for (const Case& one : cases) {
    if (argc > 1 && strcmp(argv[1], one.name) == 0) one.run();
  }
}
