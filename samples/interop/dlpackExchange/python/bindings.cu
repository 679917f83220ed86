// The producer and the consumer as C functions, for Python's ctypes. In Python, a DLPack struct travels in a capsule.
#include <cstring>
#include <stdexcept>

#include <shakedown/compat.hpp>
#include <shakedown/resources.hpp>

#include "../consumer.hpp"
#include "../producer.hpp"
namespace sd = shakedown;

// These are in Python's stable ABI, and the interpreter that loads us has them. So the build needs no Python.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
struct PyObject;
extern PyObject* PyExc_BufferError;
void PyErr_SetString(PyObject* type, const char* message);
PyObject* PyCapsule_New(void* pointer, const char* name, void (*destructor)(PyObject*));
int PyCapsule_IsValid(PyObject* capsule, const char* name);
void* PyCapsule_GetPointer(PyObject* capsule, const char* name);
int PyCapsule_SetName(PyObject* capsule, const char* name);
}
// NOLINTEND(readability-identifier-naming)

namespace {

// A capsule's name says which struct is in it. Whoever takes the tensor renames it, and owes the deleter's call.
constexpr const char *versioned = "dltensor_versioned", *versioned_taken = "used_dltensor_versioned";
constexpr const char *legacy = "dltensor", *legacy_taken = "used_dltensor";

template <class Managed>
Managed* take(PyObject* capsule, const char* name, const char* taken_name) {
  if (PyCapsule_IsValid(capsule, name) == 0) return nullptr;
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, name));
  PyCapsule_SetName(capsule, taken_name);
  return managed;
}

void release_if_never_taken(PyObject* capsule) {
  if (auto* managed = take<DLManagedTensorVersioned>(capsule, versioned, versioned_taken)) managed->deleter(managed);
  if (auto* managed = take<DLManagedTensor>(capsule, legacy, legacy_taken)) managed->deleter(managed);
}

// No C++ exception may unwind into Python.
template <class Action>
auto or_raise(Action action) -> decltype(action()) {
  try {
    return action();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_BufferError, error.what());
    return decltype(action())();
  }
}

// It is late on purpose, as in the sample, so that a consumer that doesn't wait reads poison.
__global__ void copy_late(const char* in, char* out, size_t size) {
  const long long start = clock64();
  while (clock64() - start < 40'000'000) __nanosleep(1000);
  for (size_t i = threadIdx.x; i < size; i += blockDim.x) out[i] = in[i];
}

void put_on_gpu(const std::vector<char>& bytes, producer::Tensor& tensor) {
  struct Memory {
    sd::DeviceBuffer<char> source, target;
    sd::Stream stream;
  };
  const auto memory = std::make_shared<Memory>(
      Memory{sd::DeviceBuffer<char>(bytes), sd::DeviceBuffer<char>(bytes.size()), sd::make_stream()});
  tensor.memory = std::shared_ptr<void>(memory, memory->target.get());
  tensor.stream = memory->stream;
  tensor.device.device_type = kDLCUDA;
  CUDA_CHECK(cudaGetDevice(&tensor.device.device_id));
  copy_late<<<1, 256, 0, tensor.stream>>>(memory->source, memory->target, bytes.size());
  CUDA_CHECK(cudaGetLastError());
}

void put_on_host(const std::vector<char>& bytes, producer::Tensor& tensor) {
  constexpr size_t alignment = 256;  // DLPack asks for it, and JAX copies what is less aligned
  void* memory = std::aligned_alloc(alignment, (bytes.size() / alignment + 1) * alignment);
  if (memory == nullptr) throw std::bad_alloc();
  tensor.memory = std::shared_ptr<void>(memory, std::free);
  tensor.device = {kDLCPU, 0};
  std::memcpy(memory, bytes.data(), bytes.size());
}

}  // namespace

extern "C" {

producer::Tensor* tensor_new(const char* bytes, size_t size, bool on_gpu, uint8_t code, uint8_t bits, int dimensions,
                             const int64_t* shape, const int64_t* strides, uint64_t byte_offset, bool read_only) {
  return or_raise([&] {
    producer::Tensor tensor{
        nullptr,     {},       {code, bits, 1}, {shape, shape + dimensions}, {strides, strides + dimensions},
        byte_offset, read_only};
    (on_gpu ? put_on_gpu : put_on_host)({bytes, bytes + size}, tensor);
    return new producer::Tensor(std::move(tensor));
  });
}
void tensor_delete(producer::Tensor* tensor) { delete tensor; }
void* tensor_address(const producer::Tensor* tensor) {
  return static_cast<char*>(tensor->memory.get()) + tensor->byte_offset;
}
int tensor_device_id(const producer::Tensor* tensor) { return tensor->device.device_id; }
long tensor_loans(const producer::Tensor* tensor) { return tensor->memory.use_count() - 1; }

// Python numbers streams as CUDA does, 1 and 2 for the default ones included. -1 means "don't make me wait".
PyObject* tensor_lend(const producer::Tensor* tensor, intptr_t stream_number, bool as_versioned) {
  return or_raise([&] {
    cudaStream_t stream = stream_number == -1 ? tensor->stream : reinterpret_cast<cudaStream_t>(stream_number);
    return as_versioned ? PyCapsule_New(producer::lend(*tensor, stream), versioned, release_if_never_taken)
                        : PyCapsule_New(producer::lend_legacy(*tensor, stream), legacy, release_if_never_taken);
  });
}

// One stream for all that is borrowed, kept for the life of the process.
cudaStream_t consumer_stream() {
  return or_raise([] {
    static const auto* const stream = new sd::Stream(sd::make_stream());
    return stream->get();
  });
}

consumer::Borrowed* borrowed_new(PyObject* capsule, cudaStream_t stream) {
  return or_raise([&] {
    if (auto* managed = take<DLManagedTensorVersioned>(capsule, versioned, versioned_taken))
      return new consumer::Borrowed(managed, stream);
    if (auto* managed = take<DLManagedTensor>(capsule, legacy, legacy_taken))
      return new consumer::Borrowed(managed, stream);
    throw std::invalid_argument("this is no DLPack capsule, or its tensor has been taken");
  });
}
void borrowed_delete(consumer::Borrowed* borrowed) { delete borrowed; }
void* borrowed_address(const consumer::Borrowed* borrowed) { return borrowed->layout().first; }
int borrowed_dimensions(const consumer::Borrowed* borrowed) { return borrowed->layout().dimensions; }
const int64_t* borrowed_shape(const consumer::Borrowed* borrowed) { return borrowed->layout().shape; }
void borrowed_scale(const consumer::Borrowed* borrowed, float factor) {
  or_raise([&] { borrowed->scale(factor); });
}
void borrowed_read(const consumer::Borrowed* borrowed, float* out) {
  or_raise([&] {
    const std::vector<float> values = borrowed->read();
    std::copy(values.begin(), values.end(), out);
  });
}

}  // extern "C"
