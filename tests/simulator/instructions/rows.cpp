// Makes each row's cases, and judges its results.
#include "rows.hpp"

#include <algorithm>

namespace {

#ifdef SHAKEDOWN_SIMULATOR
constexpr bool simulated = true;
#else
constexpr bool simulated = false;
#endif

constexpr std::size_t random_cases = 256;
constexpr int notes_for_each_row = 8;

// Every combination of the sources' first edge values, and then some random ones.
std::vector<Inputs> cases_of(const Row& row) {
  const auto varies = [](const Format* format) { return format->edges.size() > 2; };
  constexpr std::size_t edges_by_sources[] = {2, 1000, 36, 12, 6};
  const std::size_t edges = edges_by_sources[std::count_if(row.sources.begin(), row.sources.end(), varies)];

  std::vector<Inputs> cases(1);
  for (int position = 0; position < most_sources; ++position) {
    const std::vector<u64>& values = row.sources[position]->edges;
    const std::size_t before = cases.size();
    cases.resize(before * std::min(edges, values.size()));
    for (std::size_t i = 0; i < cases.size(); ++i) {
      cases[i] = cases[i % before];
      cases[i][position] = values[i / before];
    }
  }
  Random random;
  cases.resize(cases.size() + random_cases);
  for (auto in = cases.end() - random_cases; in != cases.end(); ++in) {
    for (int position = 0; position < most_sources; ++position)
      (*in)[position] = row.sources[position]->random_bits(random);
  }
  return cases;
}

// The upper halves take the cases in reverse order.
std::vector<Inputs> in_pairs(const std::vector<Inputs>& cases) {
  std::vector<Inputs> pairs = cases;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (int position = 0; position < most_sources; ++position) pairs[i][position] |= cases.rbegin()[i][position] << 16;
  }
  return pairs;
}

bool is_close(const Format& format, u64 bits, const Expected& expected) {
  const Exact actual = format.value(bits);
  if (std::isnan(expected.exact) || std::isnan(actual)) return std::isnan(expected.exact) && std::isnan(actual);
  if (std::isinf(expected.exact)) return actual == expected.exact;

  // An overflow counts as the power of two that follows the largest number.
  const Exact top = format.finite_value(format.infinity());
  const Exact exact = std::clamp(expected.exact, -top, top);
  const Exact ulp = std::ldexp(1.0L, std::max(std::ilogb(exact), 1 - format.bias()) - format.fraction_bits());
  const Exact tolerance = expected.ulps == 0 ? expected.absolute : (expected.ulps + 0.5L) * ulp;
  return std::fabs(std::clamp(actual, -top, top) - exact) <= tolerance;
}

enum class Outcome { right, unusual, wrong };

Outcome judge(const Format& format, u64 bits, const Expected& expected) {
  if (expected.kind == Expected::close) return is_close(format, bits, expected) ? Outcome::right : Outcome::wrong;
  if (bits == (expected.bits & format.mask())) return Outcome::right;
  const bool both_nan = format.is_real() && std::isnan(format.value(bits)) && std::isnan(format.value(expected.bits));
  return both_nan || expected.kind == Expected::usual_bits ? Outcome::unusual : Outcome::wrong;
}

void print_case(const char* verdict, const Row& row, const char* side, const Inputs& in, u64 bits,
                const Expected& expected) {
  std::printf("%s %s%s:", verdict, row.name, side);
  for (int position = 0; position < most_sources; ++position) {
    if (row.sources[position] != &formats::none) std::printf(" %llx", in[position]);
  }
  if (expected.kind == Expected::close) {
    std::printf(": got %llx (%.18Lg), expected about %.18Lg\n", bits, row.result->value(bits), expected.exact);
  } else {
    std::printf(": got %llx, expected %llx\n", bits, expected.bits & row.result->mask());
  }
}

void check_results(const Row& row, const char* side, const std::vector<Inputs>& cases,
                   const std::vector<Expected>& expected, const std::vector<u64>& results, Tally& tally) {
  int notes = 0;
  const auto check = [&](std::size_t i, u64 bits) {
    if (expected[i].kind == Expected::anything) return;
    ++tally.cases;
    const Outcome outcome = judge(*row.result, bits, expected[i]);
    if (outcome == Outcome::right) return;
    if (outcome == Outcome::wrong || simulated) {
      ++tally.wrong;
      print_case("WRONG", row, side, cases[i], bits, expected[i]);
    } else if (notes++ < notes_for_each_row) {
      print_case("note", row, side, cases[i], bits, expected[i]);
    }
  };
  for (std::size_t i = 0; i < results.size(); ++i) {
    check(i, results[i] & row.result->mask());
    if (row.holds_pairs) check(results.size() - 1 - i, results[i] >> 16);
  }
  if (notes > 0) std::printf("note %s%s: %d results differ where the manual allows it\n", row.name, side, notes);
}

}  // namespace

void check_rows(Tally& tally) {
  int index = 0;
  for (const Row& row : all_rows()) {
    const std::vector<Inputs> cases = cases_of(row);
    std::vector<Expected> expected(cases.size());
    std::transform(cases.begin(), cases.end(), expected.begin(), row.expected);

    const long before = tally.cases;
    const std::vector<Inputs> registers = row.holds_pairs ? in_pairs(cases) : cases;
    check_results(row, "", cases, expected, results_on_device(index, registers), tally);
    check_results(row, " on the host", cases, expected, results_on_host(index, registers), tally);
    tally.expect(row.name, "whether any case is defined", 0, tally.cases > before, true);
    ++index;
  }
  std::printf("The table has %d rows.\n", index);
}
