#include <memory>

#include <shakedown/check.hpp>
#include <shakedown/late_binding.hpp>
#include <shakedown/matrices.hpp>
#include <shakedown/text.hpp>

#if !defined(SHAKEDOWN_SIMULATOR) && __has_include(<cublas_v2.h>)
#include <cublas_v2.h>

// SHAKEDOWN_BIND is of no use here: its functions would stand in for those of a program that links cuBLAS itself.
shakedown::Work shakedown::cublas_product(const void* a, const void* b, float* c, Shape shape, cudaDataType inputs) {
  const Library cublas = load_toolkit_library("cublas");
  if (!cublas.installed) return {};
  const auto check_status = [](const char* call, int status) {
    if (status != CUBLAS_STATUS_SUCCESS) fail(Cause::cuda_error, fmt::format("{} gave cuBLAS status {}", call, status));
  };
  const Symbol gemm = find_function(cublas, "cublasGemmEx");
  const auto destroy = find_function(cublas, "cublasDestroy_v2").as<decltype(cublasDestroy_v2)>();
  cublasHandle_t created = nullptr;
  check_status("cublasCreate", find_function(cublas, "cublasCreate_v2")(&created));

  return [=, handle = std::shared_ptr<cublasContext>(created, destroy)] {
    const auto rows = static_cast<int>(shape.rows);
    const auto columns = static_cast<int>(shape.columns);
    const auto depth = static_cast<int>(shape.depth);
    const float one = 1;
    const float zero = 0;
    // cuBLAS reads column by column, and so sees each matrix transposed. B' times A' is C'.
    check_status("cublasGemmEx",
                 gemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, columns, rows, depth, &one, b, inputs, columns, a, inputs,
                      depth, &zero, c, CUDA_R_32F, columns, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  };
}
#else
shakedown::Work shakedown::cublas_product(const void*, const void*, float*, Shape, cudaDataType) { return {}; }
#endif
