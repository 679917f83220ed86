#include "decoder/program.hpp"

#include <algorithm>
#include <new>
#include <set>

#include "decoder/decode.hpp"
#include "support/text.hpp"

namespace shakedown::sim {
namespace {

bool is_defined(const ptx::Variable& variable) { return !variable.is_extern; }
bool is_defined(const ptx::Function& /*function*/) { return true; }

// "tile" for the symbol of "kernel(float*)::tile".
std::string variable_name(std::string_view symbol) {
  const std::string name = demangled(std::string(symbol));
  const std::size_t colons = name.rfind("::");
  return colons == std::string::npos ? name : name.substr(colons + 2);
}

}  // namespace

const ptx::Module& Module::syntax() {
  if (!syntax_) syntax_ = ptx::parse(text_);
  return *syntax_;
}

template <class Entry>
std::pair<Module*, const Entry*> Program::find(Module& module, std::string_view name,
                                               std::map<std::string_view, Entry> ptx::Module::* entries) {
  const auto defined_in = [&](Module& candidate) -> const Entry* {
    const auto found = (candidate.syntax().*entries).find(name);
    return found != (candidate.syntax().*entries).end() && is_defined(found->second) ? &found->second : nullptr;
  };
  if (const Entry* const own = defined_in(module)) return {&module, own};
  for (Module& other : modules_) {
    const Entry* const entry = defined_in(other);
    if (entry != nullptr && entry->is_visible) return {&other, entry};
  }
  return {};
}

const Function* Program::function(Module& module, std::string_view name) {
  const auto [home, syntax] = find(module, name, &ptx::Module::functions);
  if (syntax == nullptr) return nullptr;
  const auto [entry, is_new] = functions_.try_emplace(syntax);
  if (is_new) undecoded_.push_back({home, syntax, &entry->second});
  return &entry->second;
}

Allocation* Program::variable(Module& module, std::string_view name) {
  const auto [home, syntax] = find(module, name, &ptx::Module::variables);
  if (syntax == nullptr || syntax->space == Space::shared) return nullptr;
  if (const auto managed = home->managed_variables.find(name); managed != home->managed_variables.end()) {
    return managed->second;
  }
  Allocation*& allocation = variables_[syntax];
  if (allocation != nullptr) return allocation;
  const MemoryKind kind = syntax->space == Space::constant ? MemoryKind::constant : MemoryKind::device;
  allocation = device_.memory.allocate(kind, syntax->size, gpu_);
  if (allocation == nullptr) throw std::bad_alloc();
  std::memset(allocation->set, 1, allocation->size);
  initialize(*allocation, *home, *syntax);
  return allocation;
}

void Program::initialize(Allocation& allocation, Module& module, const ptx::Variable& variable) {
  allocation.variable = variable_name(variable.name);
  std::copy(variable.initial.begin(), variable.initial.end(), allocation.data);
  for (const ptx::Relocation& relocation : variable.relocations) {
    // A function that no module defines, such as a pure virtual one, fails only if it is called.
    const Address address = (address_of(module, relocation.symbol).value_or(0) + relocation.addend) >> relocation.shift;
    std::memcpy(allocation.data + relocation.offset, &address, relocation.bytes);
  }
}

std::optional<Address> Program::address_of(Module& module, std::string_view name) {
  if (module.syntax().variables.count(name) != 0) {
    const Allocation* const allocation = variable(module, name);
    return allocation != nullptr ? std::optional(allocation->address) : std::nullopt;
  }
  const Function* const callee = function(module, name);
  if (callee == nullptr) return std::nullopt;
  std::vector<const Function*>& functions = device_.symbols.functions;
  const std::size_t index = std::find(functions.begin(), functions.end(), callee) - functions.begin();
  if (index == functions.size()) functions.push_back(callee);
  return function_window + 2 * index;
}

unsigned Program::shared_slot(const ptx::Variable& variable) {
  if (variable.is_extern) return 0;
  std::vector<SharedVariable>& variables = device_.symbols.shared_variables;
  if (const auto known = shared_slots_.find(&variable); known != shared_slots_.end()) return known->second;
  if (variables.size() == shared_slots) throw NotSimulated(format("more than %u shared variables", shared_slots - 1));
  variables.push_back({variable_name(variable.name), variable.size, variable.alignment});
  return shared_slots_[&variable] = static_cast<unsigned>(variables.size() - 1);
}

const Kernel* Program::kernel(Module& module, std::string_view name) {
  const Function* const entry = function(module, name);
  decode_pending();  // also what a variable's initial value points to
  if (entry == nullptr) return nullptr;
  const auto [known, is_new] = kernels_.try_emplace(entry);
  Kernel& kernel = known->second;
  if (!is_new) return &kernel;
  kernel.name = entry->name;
  kernel.entry = entry;
  kernel.max_threads = entry->max_threads;
  kernel.local_bytes = entry->local_bytes;
  for (const Parameter parameter : entry->parameters) {
    kernel.parameters.push_back({parameter.offset, parameter.size});
    kernel.parameter_bytes = parameter.offset + parameter.size;
  }
  add_needs(kernel);
  return &kernel;
}

void Program::decode_pending() {
  while (!undecoded_.empty()) {
    const Undecoded next = undecoded_.back();
    undecoded_.pop_back();
    decode(*this, *next.module, *next.syntax, *next.function);
  }
}

void Program::add_needs(Kernel& kernel) const {
  std::set<const Function*> seen;
  std::set<unsigned> slots;
  for (std::vector<const Function*> unseen = {kernel.entry}; !unseen.empty();) {
    const Function* const function = unseen.back();
    unseen.pop_back();
    if (!seen.insert(function).second) continue;
    slots.insert(function->shared_variables.begin(), function->shared_variables.end());
    unseen.insert(unseen.end(), function->callees.begin(), function->callees.end());
    if (!function->calls_indirectly) continue;
    unseen.insert(unseen.end(), device_.symbols.functions.begin(), device_.symbols.functions.end());
  }
  slots.erase(0);
  kernel.shared_variables.assign(slots.begin(), slots.end());
  for (const unsigned slot : slots) {
    const SharedVariable& variable = device_.symbols.shared_variables[slot];
    kernel.static_shared_bytes = aligned(kernel.static_shared_bytes, variable.alignment) + variable.size;
  }
}

}  // namespace shakedown::sim
