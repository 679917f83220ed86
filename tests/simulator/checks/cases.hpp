// Each case is one kernel with a switch: it plants a mistake, or is the sound twin that no check may accuse.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

struct Case {
  const char* name;
  void (*run)(bool mistake);
};

std::vector<Case> address_cases();
std::vector<Case> ownership_cases();
std::vector<Case> unset_cases();
std::vector<Case> race_cases();
std::vector<Case> progress_cases();
std::vector<Case> count_cases();

inline void expect(bool holds, const char* claim) {
  if (holds) return;
  std::printf("It is not true that %s.\n", claim);
  std::exit(2);
}
#define EXPECT(claim) expect(claim, #claim)

// Device memory that nothing has set. It lasts until the program ends.
template <class T = int>
T* unset(size_t count) {
  T* values = nullptr;
  EXPECT(cudaMalloc(&values, count * sizeof(T)) == cudaSuccess);
  return values;
}

template <class T = int>
T* zeros(size_t count) {
  T* const values = unset<T>(count);
  EXPECT(cudaMemset(values, 0, count * sizeof(T)) == cudaSuccess);
  return values;
}

template <class T>
T fetch(const T* value) {
  T copy{};
  EXPECT(cudaMemcpy(&copy, value, sizeof copy, cudaMemcpyDeviceToHost) == cudaSuccess);
  return copy;
}
