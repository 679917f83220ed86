#include "protocol/call_name.hpp"

#include <algorithm>

namespace shakedown {

std::string_view plain_name(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  return name.substr(0, name.find('_'));
}

}  // namespace shakedown
