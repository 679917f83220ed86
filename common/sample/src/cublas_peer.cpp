// cuBLAS is optional, its headers too, so its three functions are declared here.
#include <memory>

#include <shakedown/matrices.hpp>
#include <shakedown/text.hpp>

#include "late_binding.hpp"

namespace shakedown {
namespace {

using Create = int(void** handle);
using Destroy = int(void* handle);
using Gemm = int(void* handle, int a_operation, int b_operation, int m, int n, int k, const void* alpha, const void* a,
                 cudaDataType a_type, int a_pitch, const void* b, cudaDataType b_type, int b_pitch, const void* beta,
                 void* c, cudaDataType c_type, int c_pitch, int compute_type, int algorithm);

constexpr int not_transposed = 0;      // CUBLAS_OP_N
constexpr int compute_in_float = 68;   // CUBLAS_COMPUTE_32F
constexpr int default_algorithm = -1;  // CUBLAS_GEMM_DEFAULT

void check_cublas(const char* call, int status) {
  if (status != 0) fail(Cause::cuda_error, format("{} gave cuBLAS status {}", call, status));
}

}  // namespace

Work cublas_product(const void* a, const void* b, float* c, Shape shape, cudaDataType inputs) {
  const Library cublas = load_toolkit_library("cublas");
  if (!cublas.installed) return {};
  auto* create = reinterpret_cast<Create*>(find_function(cublas, "cublasCreate_v2"));
  auto* destroy = reinterpret_cast<Destroy*>(find_function(cublas, "cublasDestroy_v2"));
  auto* gemm = reinterpret_cast<Gemm*>(find_function(cublas, "cublasGemmEx"));
  void* created = nullptr;
  check_cublas("cublasCreate", create(&created));

  return [=, handle = std::shared_ptr<void>(created, destroy)] {
    const auto rows = static_cast<int>(shape.rows);
    const auto columns = static_cast<int>(shape.columns);
    const auto depth = static_cast<int>(shape.depth);
    const float one = 1;
    const float zero = 0;
    // cuBLAS reads column by column, and so sees each matrix transposed. B' times A' is C'.
    check_cublas("cublasGemmEx",
                 gemm(handle.get(), not_transposed, not_transposed, columns, rows, depth, &one, b, inputs, columns, a,
                      inputs, depth, &zero, c, CUDA_R_32F, columns, compute_in_float, default_algorithm));
  };
}

}  // namespace shakedown
