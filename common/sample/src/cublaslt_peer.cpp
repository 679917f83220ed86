#include <array>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <shakedown/check.hpp>
#include <shakedown/late_binding.hpp>
#include <shakedown/matrices.hpp>
#include <shakedown/resources.hpp>
#include <shakedown/text.hpp>

#if !defined(SHAKEDOWN_SIMULATOR) && __has_include(<cublasLt.h>)
#include <cublasLt.h>

namespace shakedown {
namespace {

// SHAKEDOWN_BIND is of no use here: its functions would stand in for those of a program that links cuBLASLt itself.
#define SHAKEDOWN_LT(function) find_function(library, #function).as<decltype(function)>()

void check_lt(const char* what, cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fail(Cause::cuda_error, fmt::format("{} gave cuBLASLt status {}", what, static_cast<int>(status)));
}

template <class Raw>
using LtOwner = std::shared_ptr<std::remove_pointer_t<Raw>>;

template <class Raw, class Create, class... Arguments>
LtOwner<Raw> make_lt(const char* what, Create create, cublasStatus_t (*destroy)(Raw), Arguments... arguments) {
  Raw raw = nullptr;
  check_lt(what, create(&raw, arguments...));
  return {raw, destroy};
}

}  // namespace

std::vector<Work> cublaslt_products(const void* a, const void* b, float* c, Shape shape, cudaDataType inputs) {
  const Library library = load_toolkit_library("cublasLt");
  if (!library.installed) return {};
  const auto handle = make_lt("making a handle", SHAKEDOWN_LT(cublasLtCreate), SHAKEDOWN_LT(cublasLtDestroy));
  const auto product = make_lt("describing the product", SHAKEDOWN_LT(cublasLtMatmulDescCreate),
                               SHAKEDOWN_LT(cublasLtMatmulDescDestroy), CUBLAS_COMPUTE_32F, CUDA_R_32F);

  // cuBLASLt reads column by column, and so sees each matrix transposed. B' times A' is C'.
  const auto transposed = [&](cudaDataType type, std::size_t rows, std::size_t columns) {
    return make_lt("describing a matrix", SHAKEDOWN_LT(cublasLtMatrixLayoutCreate),
                   SHAKEDOWN_LT(cublasLtMatrixLayoutDestroy), type, columns, rows, static_cast<std::int64_t>(columns));
  };
  const auto a_layout = transposed(inputs, shape.rows, shape.depth);
  const auto b_layout = transposed(inputs, shape.depth, shape.columns);
  const auto c_layout = transposed(CUDA_R_32F, shape.rows, shape.columns);

  const auto workspace = std::make_shared<DeviceBuffer<char>>(std::size_t{32} << 20);
  const std::uint64_t workspace_bytes = workspace->bytes();
  const auto preference = make_lt("making a preference", SHAKEDOWN_LT(cublasLtMatmulPreferenceCreate),
                                  SHAKEDOWN_LT(cublasLtMatmulPreferenceDestroy));
  const auto prefer = SHAKEDOWN_LT(cublasLtMatmulPreferenceSetAttribute);
  check_lt("offering a workspace", prefer(preference.get(), CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes,
                                          sizeof workspace_bytes));

  std::array<cublasLtMatmulHeuristicResult_t, 8> suggestions{};
  int count = 0;
  const auto suggest = SHAKEDOWN_LT(cublasLtMatmulAlgoGetHeuristic);
  check_lt("asking for algorithms",
           suggest(handle.get(), product.get(), b_layout.get(), a_layout.get(), c_layout.get(), c_layout.get(),
                   preference.get(), suggestions.size(), suggestions.data(), &count));

  const auto multiply = SHAKEDOWN_LT(cublasLtMatmul);
  std::vector<Work> products;
  for (int i = 0; i < count; ++i) {
    if (suggestions.at(i).state != CUBLAS_STATUS_SUCCESS) continue;
    products.emplace_back([=, algorithm = suggestions.at(i).algo] {
      const float one = 1;
      const float zero = 0;
      check_lt("cublasLtMatmul",
               multiply(handle.get(), product.get(), &one, b, b_layout.get(), a, a_layout.get(), &zero, c,
                        c_layout.get(), c, c_layout.get(), &algorithm, workspace->get(), workspace_bytes, nullptr));
    });
  }
  return products;
}

#undef SHAKEDOWN_LT

}  // namespace shakedown
#else
std::vector<shakedown::Work> shakedown::cublaslt_products(const void*, const void*, float*, Shape, cudaDataType) {
  return {};
}
#endif
