// Keeps the start and the end of a text of any length.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace shakedown {

class BoundedLog {
 public:
  explicit BoundedLog(std::size_t limit) : head_limit_(limit / 4), tail_limit_(limit - limit / 4) {}

  void append(std::string_view text);
  // Up to `limit` bytes, with a line in the middle that says how much was left out.
  std::string text() const;

 private:
  std::size_t head_limit_;
  std::size_t tail_limit_;
  std::size_t total_ = 0;
  std::string head_;
  std::string tail_;
};

std::string shortened(std::string_view text, std::size_t limit);

}  // namespace shakedown
