// The rule that chooses the shapes of the tiles and the clusters for a product.
#pragma once

#include <shakedown/matrices.hpp>
#include <shakedown/sample.hpp>

constexpr unsigned tile_depth = 64;

struct Extent {
  unsigned rows, columns;

  Extent operator*(Extent other) const { return {rows * other.rows, columns * other.columns}; }
};

// Roughly the clock cycles that the GPU spends on one step along the depth, for all of C. The lowest cost wins.
inline double estimated_cost(shakedown::Shape shape, Extent tile, Extent cluster, unsigned clusters_that_fit) {
  using shakedown::divide_rounding_up;

  // The clusters work in waves, and a last wave that is nearly empty takes as long as a full one.
  const Extent patch = tile * cluster;
  const size_t patches = divide_rounding_up(shape.rows, patch.rows) * divide_rounding_up(shape.columns, patch.columns);
  const auto waves = static_cast<double>(divide_rounding_up(patches, clusters_that_fit));

  // An SM's tensor cores do 2048 multiply-adds in a cycle.
  const double multiplying = tile.rows * tile.columns * tile_depth / 2048.0;

  // A block reads its share of both input tiles, in lines of 128 bytes. If the matrix's rows are not a whole number of
  // 32-byte sectors apart, a line can touch five sectors and not four.
  const auto cost_of_a_line = [](size_t pitch) { return pitch % 16 == 0 ? 1.0 : 1.25; };
  const double loading = cost_of_a_line(shape.depth) * tile.rows / cluster.columns +
                         cost_of_a_line(shape.columns) * tile.columns / cluster.rows;
  constexpr double overhead = 150;  // fitted to measurements on an H200
  return waves * (multiplying + loading + overhead);
}
