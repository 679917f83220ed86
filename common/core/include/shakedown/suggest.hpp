// Finds what a misspelt name was meant to be.
#pragma once

#include <string>
#include <vector>

namespace shakedown {

// " Did you mean 'vectorAdd'?", or "" if nothing is near.
std::string suggestion(const std::string& given, const std::vector<std::string>& names);

}  // namespace shakedown
