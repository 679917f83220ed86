#include "support/bounded_log.hpp"

#include <algorithm>

namespace shakedown {

void BoundedLog::append(std::string_view text) {
  total_ += text.size();
  const std::size_t for_head = std::min(text.size(), head_limit_ - head_.size());
  head_ += text.substr(0, for_head);
  tail_ += text.substr(for_head);
  if (tail_.size() > 2 * tail_limit_) tail_.erase(0, tail_.size() - tail_limit_);  // rarely, since it moves the rest
}

std::string BoundedLog::text() const {
  const std::string tail = tail_.substr(tail_.size() - std::min(tail_.size(), tail_limit_));
  const std::size_t left_out = total_ - head_.size() - tail.size();
  if (left_out == 0) return head_ + tail;
  return head_ + "\n[" + std::to_string(left_out) + " bytes left out]\n" + tail;
}

std::string shortened(std::string_view text, std::size_t limit) {
  BoundedLog log(limit);
  log.append(text);
  return log.text();
}

}  // namespace shakedown
