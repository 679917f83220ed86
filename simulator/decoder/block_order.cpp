// Orders a function's basic blocks so that lanes which part meet again as early as they can, if the path that is
// furthest behind runs first: each block follows all that lead to it, a loop's blocks lie together, and every way back
// to a loop's start goes through its end.
#include <algorithm>
#include <utility>

#include "decoder/decode.hpp"

namespace shakedown::sim {
namespace {

using Node = std::uint32_t;
using Nodes = std::vector<Node>;
constexpr Node no_node = ~Node{0};

struct BasicBlock {
  std::uint32_t first = 0, end = 0;  // its instructions, less a last branch with no guard
  Nodes exits;                       // the targets of its last instruction, and then where it goes otherwise
  bool goes_on = false;              // whether there is such an otherwise
  std::uint32_t position = 0;
  SourceLine line;
};

bool ends_block(const Instruction& instruction) {
  return instruction.flow == Flow::branch || instruction.flow == Flow::indexed_branch ||
         instruction.flow == Flow::leave || instruction.flow == Flow::exit;
}

class BlockOrder {
 public:
  explicit BlockOrder(std::vector<Instruction>& code) : code_(code) {
    const std::vector<std::uint32_t> starts = block_starts(code);
    const auto node_at = [&](std::uint32_t index) {
      return static_cast<Node>(std::lower_bound(starts.begin(), starts.end(), index) - starts.begin());
    };
    for (Node node = 0; node + 1 < starts.size(); ++node) {
      BasicBlock& block = blocks_.emplace_back();
      block.first = starts[node];
      block.end = starts[node + 1];
      const Instruction& last = code[block.end - 1];
      block.line = last.line;
      if (last.flow == Flow::branch) block.exits.push_back(node_at(last.target));
      for (const std::uint32_t target : last.targets) block.exits.push_back(node_at(target));
      const bool jumps = last.flow == Flow::branch && !last.is_guarded;
      const bool falls_through = !ends_block(last) || last.is_guarded;
      if (jumps) --block.end;
      if (falls_through) block.exits.push_back(node + 1);
      block.goes_on = jumps || falls_through;
    }
    visits_.assign(blocks_.size(), unvisited);
  }

  void run() {
    place_from(0);
    std::vector<Instruction> code;
    code.reserve(code_.size() + order_.size());
    for (std::size_t i = 0; i < order_.size(); ++i)
      emit(blocks_[order_[i]], i + 1 < order_.size() ? order_[i + 1] : no_node, code);
    for (Instruction& instruction : code) {
      if (instruction.flow == Flow::branch) instruction.target = blocks_[instruction.target].position;
      for (std::uint32_t& target : instruction.targets) target = blocks_[target].position;
    }
    code_ = std::move(code);
  }

 private:
  static constexpr unsigned unvisited = 0, finished = ~0U;

  // Tarjan's algorithm, which finds the strongly connected components last first. Each ends with its first node.
  unsigned visit(Node node, Nodes& stack, std::vector<Nodes>& components) {
    const unsigned number = visits_[node] = ++visit_count_;
    unsigned lowest = number;
    stack.push_back(node);
    Nodes exits = blocks_[node].exits;
    std::sort(exits.rbegin(), exits.rend());  // so that blocks keep their order where nothing decides it
    for (const Node next : exits) {
      lowest = std::min(lowest, visits_[next] == unvisited ? visit(next, stack, components) : visits_[next]);
    }
    if (lowest < number) return lowest;
    Nodes& component = components.emplace_back();
    do {
      component.push_back(stack.back());
      visits_[stack.back()] = finished;
      stack.pop_back();
    } while (component.back() != node);
    return finished;
  }

  void place_from(Node entry) {
    Nodes stack;
    std::vector<Nodes> components;
    visit(entry, stack, components);
    for (auto component = components.rbegin(); component != components.rend(); ++component) {
      const Nodes& exits = blocks_[component->back()].exits;
      if (component->size() > 1 || std::count(exits.begin(), exits.end(), component->back()) != 0) {
        place_loop(*component);
      } else {
        order_.push_back(component->back());
      }
    }
  }

  // The loop gets a new last block, through which all its ways back go. What remains has only the inner loops' cycles.
  void place_loop(const Nodes& loop) {
    const Node header = loop.back();
    const auto latch = static_cast<Node>(blocks_.size());
    blocks_.push_back({0, 0, {header}, true, 0, blocks_[header].line});
    visits_.push_back(finished);
    for (const Node node : loop) {
      std::replace(blocks_[node].exits.begin(), blocks_[node].exits.end(), header, latch);
      visits_[node] = unvisited;
    }
    place_from(header);
    order_.push_back(latch);
  }

  void emit(BasicBlock& block, Node following, std::vector<Instruction>& code) {
    block.position = static_cast<std::uint32_t>(code.size());
    for (std::uint32_t i = block.first; i < block.end; ++i) code.push_back(std::move(code_[i]));
    if (block.first < block.end && ends_block(code.back())) {
      Instruction& last = code.back();
      std::copy_n(block.exits.begin(), last.targets.size(), last.targets.begin());
      if (last.flow == Flow::branch) {
        if (block.exits[0] == following) {  // Turn the test round, and save a jump.
          std::swap(block.exits[0], block.exits[1]);
          last.guard_flip = ~last.guard_flip;
        }
        last.target = block.exits[0];
      }
    }
    if (!block.goes_on || block.exits.back() == following) return;
    Instruction& jump = code.emplace_back();
    jump.flow = Flow::branch;
    jump.target = block.exits.back();
    jump.line = block.line;
    jump.opcode = "bra";
  }

  std::vector<Instruction>& code_;
  std::vector<BasicBlock> blocks_;
  std::vector<unsigned> visits_;
  unsigned visit_count_ = 0;
  Nodes order_;
};

}  // namespace

std::vector<std::uint32_t> block_starts(const std::vector<Instruction>& code) {
  std::vector<std::uint32_t> starts = {0, static_cast<std::uint32_t>(code.size())};
  for (std::uint32_t i = 0; i < code.size(); ++i) {
    if (ends_block(code[i])) starts.push_back(i + 1);
    if (code[i].flow == Flow::branch) starts.push_back(code[i].target);
    starts.insert(starts.end(), code[i].targets.begin(), code[i].targets.end());
  }
  std::sort(starts.begin(), starts.end());
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  return starts;
}

void order_blocks(std::vector<Instruction>& code) { BlockOrder(code).run(); }

}  // namespace shakedown::sim
