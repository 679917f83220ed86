#include "cusparse_product.hpp"

#if !defined(SHAKEDOWN_SIMULATOR) && __has_include(<cusparse.h>)
#include <memory>
#include <string>

#include <cusparse.h>

#include <shakedown/late_binding.hpp>
#include <shakedown/resources.hpp>
namespace sd = shakedown;

namespace {

const sd::Library& cusparse() {
  static const sd::Library library = sd::load_toolkit_library("cusparse");
  return library;
}

void check_status(const std::string& call, cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  sd::fail(sd::Cause::cuda_error, call + " gave cuSPARSE status " + std::to_string(status));
}

}  // namespace

#define CUSPARSE_FUNCTION(name) sd::find_function(cusparse(), #name).as<decltype(name)>()
#define CUSPARSE_CALL(name, ...) check_status(#name, CUSPARSE_FUNCTION(name)(__VA_ARGS__))

sd::Work cusparse_product(int algorithm, Csr a, const float* x, float* y) {
  if (!cusparse().installed) return {};

  cusparseHandle_t new_handle = nullptr;
  CUSPARSE_CALL(cusparseCreate, &new_handle);
  const std::shared_ptr<cusparseContext> handle(new_handle, CUSPARSE_FUNCTION(cusparseDestroy));

  cusparseConstSpMatDescr_t new_matrix = nullptr;
  CUSPARSE_CALL(cusparseCreateConstCsr, &new_matrix, a.rows, a.rows, a.nonzeros, a.starts, a.columns, a.values,
                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
  const std::shared_ptr<const cusparseSpMatDescr> matrix(new_matrix, CUSPARSE_FUNCTION(cusparseDestroySpMat));

  cusparseConstDnVecDescr_t new_in = nullptr;
  CUSPARSE_CALL(cusparseCreateConstDnVec, &new_in, a.rows, x, CUDA_R_32F);
  const std::shared_ptr<const cusparseDnVecDescr> in(new_in, CUSPARSE_FUNCTION(cusparseDestroyDnVec));

  cusparseDnVecDescr_t new_out = nullptr;
  CUSPARSE_CALL(cusparseCreateDnVec, &new_out, a.rows, y, CUDA_R_32F);
  const std::shared_ptr<cusparseDnVecDescr> out(new_out, CUSPARSE_FUNCTION(cusparseDestroyDnVec));

  // The three functions below differ only in their last argument. The job is y = 1 * A x + 0 * y.
  const auto call = [=](auto* function, auto* last) {
    static constexpr float one = 1, zero = 0;
    return function(handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), in.get(), &zero, out.get(),
                    CUDA_R_32F, algorithm == 1 ? CUSPARSE_SPMV_CSR_ALG1 : CUSPARSE_SPMV_CSR_ALG2, last);
  };
  size_t bytes = 0;
  check_status("cusparseSpMV_bufferSize", call(CUSPARSE_FUNCTION(cusparseSpMV_bufferSize), &bytes));
  const auto scratch = std::make_shared<sd::DeviceBuffer<char>>(std::max<size_t>(bytes, 1));

  // The sample plans its tiles off the clock, so cuSPARSE may plan too. It can from CUDA 12.4 on.
  if (const sd::Symbol plan{cusparse(), "cusparseSpMV_preprocess"}) {
    check_status("cusparseSpMV_preprocess", call(plan.as<decltype(cusparseSpMV)>(), scratch->get()));
  }
  return
      [=, multiply = CUSPARSE_FUNCTION(cusparseSpMV)] { check_status("cusparseSpMV", call(multiply, scratch->get())); };
}
#else
shakedown::Work cusparse_product(int, Csr, const float*, float*) { return {}; }
#endif
