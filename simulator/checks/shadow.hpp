// For each piece of memory, who last wrote it and who has read it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace shakedown::sim {

using Time = std::uint32_t;  // of a block. It moves on whenever some of the block's threads synchronize

// One access.
struct Stamp {
  static constexpr unsigned thread_bits = 10;

  std::uint32_t block = 0;  // Blocks and copies are numbered together, from 1 on. 0 is no access.
  Time time = 0;
  std::uint32_t where = 0;  // the instruction's number, and below it the thread in its block

  unsigned thread() const { return where & ((1U << thread_bits) - 1); }
  std::uint32_t instruction() const { return where >> thread_bits; }
};

// A write races with any reader that it doesn't wait for. Two are kept: the last, and one that is far from it.
struct Readers {
  Stamp last, other;
};

inline bool is_used(const Stamp& stamp) { return stamp.block != 0; }
inline bool is_used(const Readers& readers) { return is_used(readers.last); }

constexpr unsigned shadow_page_shift = 12;
constexpr std::size_t shadow_page_bytes = std::size_t{1} << shadow_page_shift;

// A page's cells. It starts as one cell, and is split as finely as its accesses need.
template <class Cell>
class Cells {
 public:
  unsigned shift() const { return shift_; }
  Cell* data() { return cells_ ? cells_.get() : &whole_; }

  // Makes the cells no larger than `bytes`, a power of two.
  void split_to(std::size_t bytes) {
    if ((std::size_t{1} << shift_) > bytes) split(__builtin_ctzll(bytes));
  }

 private:
  [[gnu::noinline]] void split(unsigned shift) {
    const std::size_t count = shadow_page_bytes >> shift;
    const Cell* const coarse = data();
    std::unique_ptr<Cell[]> finer(new Cell[count]);
    if (cells_ || is_used(whole_)) {
      for (std::size_t i = 0; i < count; ++i) finer[i] = coarse[i >> (shift_ - shift)];
    }
    cells_ = std::move(finer);
    shift_ = shift;
  }

  Cell whole_;
  std::unique_ptr<Cell[]> cells_;
  unsigned shift_ = shadow_page_shift;
};

struct ShadowPage {
  Cells<Stamp> writes;
  Cells<Readers> reads;
};

class Shadow {
 public:
  ShadowPage& page(std::size_t number) {
    if (number >= pages_.size() || !pages_[number]) add_page(number);
    return *pages_[number];
  }

 private:
  [[gnu::noinline]] void add_page(std::size_t number) {
    if (number >= pages_.size()) pages_.resize(number + 1);
    pages_[number] = std::make_unique<ShadowPage>();
  }

  std::vector<std::unique_ptr<ShadowPage>> pages_;
};

}  // namespace shakedown::sim
