// Links the modules of a process for one GPU. A function is decoded when a kernel that can reach it is first asked for.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "engine/grid.hpp"
#include "ptx/syntax.hpp"

namespace shakedown::sim {

// What it says completes the sentence "... needs".
struct NotSimulated : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Module {
 public:
  explicit Module(const char* text) : text_(text) {}
  const ptx::Module& syntax();  // throws ptx::SyntaxError

  std::map<std::string_view, Allocation*> managed_variables;  // which all GPUs share

 private:
  const char* text_;
  std::optional<ptx::Module> syntax_;
};

class Program {
 public:
  Program(Device& device, std::deque<Module>& modules, int gpu) : device_(device), modules_(modules), gpu_(gpu) {}

  // These give null if the module lacks the symbol.
  const Kernel* kernel(Module& module, std::string_view name);
  Allocation* variable(Module& module, std::string_view name);
  void initialize(Allocation& allocation, Module& module, const ptx::Variable& variable);

  // For the decoder. The function may have no code yet.
  const Function* function(Module& module, std::string_view name);
  std::optional<Address> address_of(Module& module, std::string_view name);  // of a global variable, or a function
  unsigned shared_slot(const ptx::Variable& variable);
  Symbols& symbols() { return device_.symbols; }

 private:
  struct Undecoded {
    Module* module;
    const ptx::Function* syntax;
    Function* function;
  };

  template <class Entry>
  std::pair<Module*, const Entry*> find(Module& module, std::string_view name,
                                        std::map<std::string_view, Entry> ptx::Module::* entries);
  void decode_pending();
  void add_needs(Kernel& kernel) const;

  Device& device_;
  std::deque<Module>& modules_;
  int gpu_;
  std::map<const ptx::Function*, Function> functions_;
  std::map<const Function*, Kernel> kernels_;
  std::map<const ptx::Variable*, Allocation*> variables_;
  std::map<const ptx::Variable*, unsigned> shared_slots_;
  std::vector<Undecoded> undecoded_;
};

}  // namespace shakedown::sim
