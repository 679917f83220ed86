// Arithmetic, comparisons, conversions and moves.
#include "decoder/builder.hpp"
#include "engine/handlers.hpp"

namespace shakedown::sim {
namespace {

// mov.b64 d, {a, b} and mov.b64 {a, b}, d.
void decode_vector_move(Builder& builder, ptx::Opcode& opcode) {
  const std::optional<ptx::Type> type = opcode.take_type();
  const bool packs = builder.operand(1).kind == ptx::Operand::list;
  const std::vector<ptx::Operand>& items = builder.operand(packs ? 1 : 0).items;
  if (!type || !opcode.all_taken() || (items.size() != 2 && items.size() != 4) || type->bits < 8 * items.size()) {
    builder.refuse();
  }
  const auto part_bits = static_cast<unsigned>(type->bits / items.size());
  std::vector<Operand> parts;
  parts.reserve(items.size());
  for (const ptx::Operand& item : items) {
    parts.push_back(packs ? builder.source(item, bits(part_bits)) : builder.exact_destination(item, part_bits));
  }
  const Operand whole = packs ? builder.exact_destination(builder.operand(0), type->bits)
                              : builder.source(builder.operand(1), bits(type->bits));
  Instruction& move = builder.add(packs ? pack : unpack);
  move.mode = part_bits;
  (packs ? move.inputs : move.outputs) = parts;
  (packs ? move.result : move.sources[0]) = whole;
}

// Instructions that put bits together give a set value if any part is set: the others may be a struct's padding.
Inherit inheritance_of(std::string_view opcode) {
  const std::string_view name = opcode.substr(0, opcode.find('.'));
  if (opcode == "and.pred") return Inherit::unless_false;
  if (opcode == "or.pred") return Inherit::unless_true;
  if (name == "selp") return Inherit::from_selected;
  const bool assembles =
      name == "and" || name == "or" || name == "bfi" || name == "prmt" || name == "lop3" || name == "shf";
  return assembles ? Inherit::from_all : Inherit::from_any;
}

void add_operation(Builder& builder, const ScalarOperation& operation) {
  const std::size_t named_sources = operation.sources.size() - (operation.reads_carry ? 1 : 0);
  builder.expect_operands(named_sources + 1, named_sources + 1);
  std::vector<Operand> sources;
  sources.reserve(operation.sources.size());
  for (std::size_t i = 0; i < named_sources; ++i)
    sources.push_back(builder.source(builder.operand(i + 1), operation.sources[i]));
  if (operation.reads_carry) sources.push_back(builder.carry());

  // The second result waits in a temporary, since either result may be one of the sources.
  const std::vector<ptx::Operand> results = elements(builder.operand(0));
  if (results.empty() || results.size() > (operation.second != nullptr && !operation.writes_carry ? 2 : 1))
    builder.refuse();
  const bool has_second = operation.writes_carry || results.size() == 2;
  const Operand second = has_second ? builder.temporary(1) : Operand();
  if (has_second) builder.add_scalar(operation, second, sources).function = operation.second;

  const unsigned width = operation.result.kind == ValueType::predicate ? 1 : operation.result.width;
  const Operand held = builder.destination(results[0], width);
  const bool is_wider = held.lane_bytes == 8 && width < 64;
  const Operand result = is_wider ? builder.temporary(width) : held;
  builder.add_scalar(operation, result, sources).inherit = inheritance_of(builder.statement().opcode);
  if (is_wider)
    builder.add_scalar(operation.result.kind == ValueType::signed_integer ? "cvt.s64.s32" : "cvt.u64.u32", held,
                       {result});
  if (has_second) {
    builder.add_scalar("mov.pred", operation.writes_carry ? builder.carry() : builder.destination(results[1], 1),
                       {second});
  }
}

}  // namespace

void decode_scalar(Builder& builder) {
  ptx::Opcode opcode(builder.statement().opcode);
  if (opcode.name() == "mov" &&
      (builder.operand(0).kind == ptx::Operand::list || builder.operand(1).kind == ptx::Operand::list)) {
    decode_vector_move(builder, opcode);
    return;
  }
  const std::optional<ScalarOperation> operation = find_scalar_instruction(builder.statement().opcode);
  if (!operation) builder.refuse();
  add_operation(builder, *operation);
}

}  // namespace shakedown::sim
