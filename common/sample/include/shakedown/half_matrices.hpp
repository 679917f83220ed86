// The matrices of a lesson that multiplies FP16 inputs into float sums, in device memory, and the checks of its result.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <cuda_fp16.h>

#include <shakedown/matrices.hpp>
#include <shakedown/resources.hpp>

namespace shakedown {

class HalfMatrices {
 public:
  // Each side is padded with zeros, up to a multiple of that side of `unit`.
  HalfMatrices(Shape given, Shape unit)
      : given_(given),
        shape_{round_up(given.rows, unit.rows), round_up(given.columns, unit.columns),
               round_up(given.depth, unit.depth)},
        a_(shape_.rows * shape_.depth),
        b_(shape_.depth * shape_.columns),
        c_(shape_.rows * shape_.columns) {}

  Shape shape() const { return shape_; }  // with the padding
  half* a() const { return a_; }
  half* b() const { return b_; }
  float* c() const { return c_; }

  // Checks and times the versions beside cuBLAS and cuBLASLt. The checks are on whole numbers and then on real
  // values, and --bench times them on normal random numbers.
  void check_and_time(Run& run, Benchmark& benchmark) const {
    const Work poison_c = [&] { c_.poison(); };
    {
      const Product whole(given_);
      const Benchmark::Check check = upload(run, whole);
      benchmark.peer("cuBLAS", [&] { return cublas_product(a_, b_, c_, shape_, CUDA_R_16F); })
          .tuned_peer("cuBLASLt", [&] { return cublaslt_products(a_, b_, c_, shape_, CUDA_R_16F); })
          .timed_inputs([&] { assign(normal_values(whole.a().size()), normal_values(whole.b().size())); },
                        [&] { assign(whole.a(), whole.b()); })
          .check_and_time(poison_c, check);
    }
    const RealProduct real(given_, CUDA_R_16F);
    benchmark.check(poison_c, upload(run, real));
  }

 private:
  static std::size_t round_up(std::size_t size, std::size_t unit) { return divide_rounding_up(size, unit) * unit; }

  static void assign_padded(const DeviceBuffer<half>& matrix, std::size_t pitch, const std::vector<float>& values,
                            std::size_t width) {
    std::vector<half> padded(matrix.size(), __float2half(0));
    for (std::size_t row = 0; row < values.size() / width; ++row) {
      for (std::size_t i = 0; i < width; ++i) padded[row * pitch + i] = __float2half(values[row * width + i]);
    }
    matrix.assign(padded);
  }

  void assign(const std::vector<float>& a, const std::vector<float>& b) const {
    assign_padded(a_, shape_.depth, a, given_.depth);
    assign_padded(b_, shape_.columns, b, given_.columns);
  }

  // Puts the product's inputs on the device, and gives the check that goes with them.
  template <class AnyProduct>
  Benchmark::Check upload(Run& run, const AnyProduct& product) const {
    assign(product.a(), product.b());
    return [&](const std::string& version) { product.check(run, version, c_.to_host(), shape_.columns); };
  }

  Shape given_;
  Shape shape_;
  DeviceBuffer<half> a_;
  DeviceBuffer<half> b_;
  DeviceBuffer<float> c_;
};

}  // namespace shakedown
