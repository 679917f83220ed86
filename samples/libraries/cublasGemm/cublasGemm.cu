// cuBLAS multiplies matrices. It reads them column by column, as Fortran does, while C++ stores them row by row.
#include <cuda_fp16.h>

#include <shakedown/late_binding.hpp>
#include <shakedown/matrices.hpp>
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption rows{"rows", "of A and C", /*quick*/ 301, /*bench*/ 4096, sd::largest_side};
constexpr sd::SizeOption columns{"columns", "of B and C", /*quick*/ 403, /*bench*/ 4096, sd::largest_side};
constexpr sd::SizeOption depth{"depth", "columns of A, and rows of B", /*quick*/ 277, /*bench*/ 4096, sd::largest_side};

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
constexpr bool has_header = true;

// Your own program would link with -lcublas. This one loads cuBLAS at the first call, so it starts where there is none.
#define BIND(function) SHAKEDOWN_BIND(sd::load_toolkit_library("cublas"), function)
BIND(cublasCreate);
BIND(cublasDestroy);
BIND(cublasGetStatusName);
BIND(cublasGetVersion);
BIND(cublasSgemm);
BIND(cublasSgemmEx);

namespace shakedown {
// With this, CUDA_CHECK takes cuBLAS's statuses too.
void check(cublasStatus_t status, const CallSite& site) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fail(status == CUBLAS_STATUS_ALLOC_FAILED ? Cause::out_of_memory : Cause::cuda_error,
       site.text() + " gave " + cublasGetStatusName(status));
}
}  // namespace shakedown

void destroy_handle(cublasHandle_t handle) { CUDA_CHECK_NOTHROW(cublasDestroy(handle)); }

std::vector<half> as_fp16(const std::vector<float>& values) {
  std::vector<half> rounded(values.size());
  for (size_t i = 0; i < values.size(); ++i) rounded[i] = __float2half(values[i]);
  return rounded;
}

void lesson(sd::Run& run) {
  const sd::Shape shape{run.value(rows), run.value(columns), run.value(depth)};
  const sd::Product product(shape);
  const sd::DeviceBuffer<float> a(product.a()), b(product.b()), c(shape.rows * shape.columns);
  const sd::DeviceBuffer<half> a_fp16(as_fp16(product.a())), b_fp16(as_fp16(product.b()));

  // A handle holds cuBLAS's workspace and its stream. It is slow to create, so create one, and keep it.
  sd::Handle<cublasHandle_t, destroy_handle> handle;
  CUDA_CHECK(cublasCreate(handle.out()));
  int version = 0;
  CUDA_CHECK(cublasGetVersion(handle, &version));
  std::printf("cuBLAS %d.%d.%d\n", version / 10000, version / 100 % 100, version % 100);

  // GEMM computes C = alpha A B + beta C. cuBLAS sees each of our matrices transposed, so we ask it for B times A.
  // That gives the transpose of C, column by column, which is C row by row. After each matrix comes its row length.
  const int m = shape.columns, n = shape.rows, k = shape.depth;
  const float alpha = 1, beta = 0;
  const auto in_fp32 = [&] {
    CUDA_CHECK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &alpha, b, m, a, k, &beta, c, m));
  };
  // With FP16 inputs, cuBLAS uses tensor cores. The sums are still floats.
  const auto in_fp16 = [&] {
    CUDA_CHECK(cublasSgemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &alpha, b_fp16, CUDA_R_16F, m, a_fp16,
                             CUDA_R_16F, k, &beta, c, CUDA_R_32F, m));
  };

  const auto assign = [&](const std::vector<float>& a_values, const std::vector<float>& b_values) {
    a.assign(a_values);
    b.assign(b_values);
    a_fp16.assign(as_fp16(a_values));
    b_fp16.assign(as_fp16(b_values));
  };
  sd::Benchmark(run, shape.flops())
      .version("FP32", in_fp32)
      .version("FP16 inputs", in_fp16)
      .timed_inputs([&] { assign(sd::normal_values(a.size()), sd::normal_values(b.size())); },
                    [&] { assign(product.a(), product.b()); })
      .check_and_time([&] { c.poison(); },
                      [&](const std::string& name) { product.check(run, name, c.to_host(), shape.columns); });
}
#else
constexpr bool has_header = false;
void lesson(sd::Run& /*run*/) {}  // It is never called, since the sample is waived.
#endif

const auto sample = sd::Sample("Multiply matrices with cuBLAS")
                        .needs(sd::built_with(sd::Capability::cublas, has_header))
                        .otherwise("tiledMatmul")
                        .option(rows, sd::Scale::with_sms)
                        .option(columns, sd::Scale::with_sms)
                        .option(depth, sd::Scale::with_sms)
                        .workload(2);

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
