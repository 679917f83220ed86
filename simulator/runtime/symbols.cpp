// Copies to and from __device__ and __constant__ variables.
#include "runtime/copies.hpp"
#include "runtime/memory.hpp"
#include "runtime/registration.hpp"

namespace shakedown::sim::runtime {
namespace {

void* part_of_variable(const void* symbol, std::size_t bytes, std::size_t offset) {
  const Allocation& variable = variable_of(symbol);
  require(plus(offset, bytes) <= variable.size);
  return static_cast<std::byte*>(variable.pointer()) + offset;
}

cudaMemcpy3DParms copy_to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                                 cudaMemcpyKind kind) {
  require(kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyHostToHost, cudaErrorInvalidMemcpyDirection);
  return linear_copy(part_of_variable(symbol, bytes, offset), from, bytes, kind);
}

cudaMemcpy3DParms copy_from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                                   cudaMemcpyKind kind) {
  require(kind != cudaMemcpyHostToDevice && kind != cudaMemcpyHostToHost, cudaErrorInvalidMemcpyDirection);
  return linear_copy(to, part_of_variable(symbol, bytes, offset), bytes, kind);
}

}  // namespace
}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return api_call(__func__, [&] { given(pointer) = variable_of(symbol).pointer(); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return api_call(__func__, [&] { given(bytes) = variable_of(symbol).size; });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return api_call(__func__, [&] { copy_synchronously(copy_to_symbol(symbol, from, bytes, offset, kind)); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return api_call(__func__, [&] { copy_synchronously(copy_from_symbol(to, symbol, bytes, offset, kind)); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return api_call(__func__,
                  [&] { copy_asynchronously(copy_to_symbol(symbol, from, bytes, offset, kind), *stream_of(stream)); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return api_call(__func__,
                  [&] { copy_asynchronously(copy_from_symbol(to, symbol, bytes, offset, kind), *stream_of(stream)); });
}
