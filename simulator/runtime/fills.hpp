// cudaMemset in all its shapes.
#pragma once

#include <cstddef>

#include "runtime/work.hpp"

namespace shakedown::sim::runtime {

class FillWork : public Work {
 public:
  // A 3D fill repeats the rectangle in `slices` slices, which start `slice_rows` rows apart.
  explicit FillWork(const cudaMemsetParams& its_parameters, std::size_t slices = 1, std::size_t slice_rows = 0);
  void run(const Operation& operation) const override;

  const cudaMemsetParams parameters;
  bool host_can_see = false;

 private:
  cudaExtent extent_;  // its width is in bytes
  std::size_t slice_rows_;
};

}  // namespace shakedown::sim::runtime
