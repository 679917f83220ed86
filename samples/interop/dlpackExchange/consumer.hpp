// The consumer's side of DLPack: work on someone else's tensor where it lies, and give it back once.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <cuda_runtime.h>
#include <dlpack/dlpack.h>

namespace consumer {

// Where a tensor's elements are. It holds no pointers to host arrays, so a kernel can take it by value.
struct Layout {
  static constexpr int max_dimensions = 8;
  char* first = nullptr;
  DLDataType dtype{};
  int dimensions = 0;
  int64_t shape[max_dimensions]{};
  int64_t strides[max_dimensions]{};
  int64_t count = 1;
};

// Takes float32, float16 and bfloat16, in host memory (pinned or not), in managed memory or on the current GPU. What it
// can't take, or may not do, it refuses with std::invalid_argument. Taken or refused, the tensor's deleter is called
// exactly once.
class Borrowed {
 public:
  // `stream` is the one that was named to the producer. All work on the tensor goes there.
  Borrowed(DLManagedTensorVersioned* managed, cudaStream_t stream);
  Borrowed(DLManagedTensor* managed, cudaStream_t stream);
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed();

  const Layout& layout() const { return layout_; }
  std::vector<float> read() const;  // every element, with the last index changing fastest
  void scale(float factor) const;   // in place

 private:
  void accept(const DLTensor& tensor);

  std::shared_ptr<void> loan_;  // calls the deleter, also if a constructor throws
  cudaStream_t stream_;
  Layout layout_;
  bool on_gpu_ = false;
  bool read_only_ = false;
  bool is_copy_ = false;
};

}  // namespace consumer
