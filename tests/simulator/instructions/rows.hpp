// A row of the table, for an instruction or function in which each thread works alone.
#pragma once

#include <array>
#include <vector>

#include "expected.hpp"

constexpr int most_sources = 4;
using Inputs = std::array<u64, most_sources>;

struct Row {
  const char* name;
  const Format* result;
  std::array<const Format*, most_sources> sources;
  bool holds_pairs;
  Expected (*expected)(const Inputs&);
};

// In the order of rows.def.
const std::vector<Row>& all_rows();

std::vector<u64> results_on_device(int row, const std::vector<Inputs>& cases);

// Empty, unless the row is one that host code may use too.
std::vector<u64> results_on_host(int row, const std::vector<Inputs>& cases);
