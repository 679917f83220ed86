// Sees every call of the runtime and the driver. It lists the kinds that a program makes, or plants one fault.
#pragma once

#include <optional>
#include <string_view>

#include "inject/signature.hpp"
#include "protocol/injected_error.hpp"
#include "protocol/journal.hpp"

namespace shakedown {

class FaultInjector {
 public:
  // With no fault, it lists.
  FaultInjector(std::optional<InjectedError> fault, Journal& journal) : fault_(std::move(fault)), journal_(journal) {}

  // A runtime call encloses the driver calls that it makes. `signature` is null for all but the driver calls we know.
  void enter(std::string_view name, const Signature* signature, void* arguments);
  void leave(int* status);

 private:
  std::optional<InjectedError> fault_;
  Journal& journal_;
};

}  // namespace shakedown
