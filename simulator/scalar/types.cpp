#include "scalar/types.hpp"

namespace shakedown::sim::scalar {
namespace {

struct TypeRow {
  std::string_view name;
  ValueType value;
};

// In the order of the enumeration.
constexpr TypeRow type_rows[] = {
    {"pred", {ValueType::predicate, 1}},
    {"b8", {ValueType::bits, 8}},
    {"b16", {ValueType::bits, 16}},
    {"b32", {ValueType::bits, 32}},
    {"b64", {ValueType::bits, 64}},
    {"u8", {ValueType::unsigned_integer, 8}},
    {"u16", {ValueType::unsigned_integer, 16}},
    {"u32", {ValueType::unsigned_integer, 32}},
    {"u64", {ValueType::unsigned_integer, 64}},
    {"s8", {ValueType::signed_integer, 8}},
    {"s16", {ValueType::signed_integer, 16}},
    {"s32", {ValueType::signed_integer, 32}},
    {"s64", {ValueType::signed_integer, 64}},
    {"f16", {ValueType::bits, 16}},
    {"bf16", {ValueType::bits, 16}},
    {"f16x2", {ValueType::bits, 32}},
    {"bf16x2", {ValueType::bits, 32}},
    {"tf32", {ValueType::bits, 32}},
    {"f32", {ValueType::floating, 32}},
    {"f64", {ValueType::floating, 64}},
};

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  for (const TypeRow& row : type_rows) {
    if (row.name == name) return static_cast<Type>(&row - type_rows);
  }
  return std::nullopt;
}

ValueType value_type(Type type) { return type_rows[static_cast<u32>(type)].value; }

}  // namespace shakedown::sim::scalar
