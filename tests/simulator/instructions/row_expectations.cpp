// Gathers the expected results of rows.def.
#include "reference.hpp"
#include "row_macros.hpp"
#include "rows.hpp"

const std::vector<Row>& all_rows() {
  using namespace reference;
#define VALUE(T, position) operand::T::value(in[position])
#define ALSO_ON_HOST(...)
#define ROW(name, R, A, B, C, D, statement, ...)                                     \
  {name,                                                                             \
   operand::R::format,                                                               \
   {operand::A::format, operand::B::format, operand::C::format, operand::D::format}, \
   operand::R::holds_pairs,                                                          \
   [](const Inputs& in) {                                                            \
     [[maybe_unused]] const auto a = VALUE(A, 0);                                    \
     [[maybe_unused]] const auto b = VALUE(B, 1);                                    \
     [[maybe_unused]] const auto c = VALUE(C, 2);                                    \
     [[maybe_unused]] const auto d = VALUE(D, 3);                                    \
     return expected_from(__VA_ARGS__);                                              \
   }},
  static const std::vector<Row> rows = {
#include "rows.def"
  };
  return rows;
}
