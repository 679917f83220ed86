// Inputs and a check for lessons that multiply matrices, and cuBLAS as their peer. All matrices lie row by row.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <library_types.h>

#include <shakedown/run.hpp>
#include <shakedown/timing.hpp>

namespace shakedown {

// C (rows x columns) = A (rows x depth) times B (depth x columns)
struct Shape {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t depth = 0;

  Flops flops() const { return {2.0 * static_cast<double>(rows * columns * depth)}; }
};

// A and B hold whole numbers from -16 to 15. Half precision holds those exactly, and up to this depth a float holds
// every partial sum, in whatever order. So the check needs no tolerance.
inline constexpr std::size_t largest_side = 1 << 16;

class Product {
 public:
  explicit Product(Shape shape);

  const std::vector<float>& a() const { return a_; }
  const std::vector<float>& b() const { return b_; }

  // The host would take minutes over a large product. So this compares C x with A (B x), for a random vector x with no
  // zeros (Freivalds' check): one wrong element of C always shows. C's rows are `pitch` elements apart.
  void check(Run& run, const std::string& what, const std::vector<float>& c, std::size_t pitch) const;

 private:
  Shape shape_;
  std::vector<float> a_;
  std::vector<float> b_;
  std::vector<double> x_;
  std::vector<double> expected_;
};

// Whole numbers never round, so they can't show that a kernel has lost precision. Here A and B hold real values, which
// use every bit of the type `inputs`: CUDA_R_32F, CUDA_R_16F or CUDA_R_16BF. The sums must be kept in floats.
//
// The bound on a sum's rounding error grows with its number of terms, and for thousands of terms it would let TF32 pass
// for float. So all but 32 values in each row of A are zero, which adds no error.
class RealProduct {
 public:
  RealProduct(Shape shape, cudaDataType inputs);

  const std::vector<float>& a() const { return a_; }
  const std::vector<float>& b() const { return b_; }

  // Compares C with sums made in double precision: every element, or 65,536 random ones if there are more.
  void check(Run& run, const std::string& what, const std::vector<float>& c, std::size_t pitch) const;

 private:
  Shape shape_;
  std::vector<float> a_;
  std::vector<float> b_;
  std::vector<std::size_t> checked_;  // each is row * columns + column
  std::vector<double> expected_;
  Tolerance tolerance_;
};

// For Benchmark::peer. `inputs` is CUDA_R_32F or CUDA_R_16F, and the sums are floats.
Work cublas_product(const void* a, const void* b, float* c, Shape shape, cudaDataType inputs);
// For Benchmark::tuned_peer: the same product by each algorithm that cuBLASLt suggests for it, up to eight.
std::vector<Work> cublaslt_products(const void* a, const void* b, float* c, Shape shape, cudaDataType inputs);

}  // namespace shakedown
