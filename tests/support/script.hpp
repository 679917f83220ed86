// What the scripted libraries share.
#pragma once

#include <functional>
#include <string>

// The last value that $SCRIPTED_CUDA gives `key`, or else `value`.
std::string scripted(const std::string& key, std::string value);

// Makes `call` between CUPTI's two callbacks. `arguments` is the struct that CUPTI would hand over.
int traced(const char* name, void* arguments, const std::function<int()>& call);
