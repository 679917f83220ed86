// The instructions at which lanes may have to wait, or go elsewhere. Each puts the step's lanes back among the paths.
#pragma once

#include "engine/grid.hpp"

namespace shakedown::sim {

Frame* open_frame(Grid& grid, const Function& function, LaneMask lanes);
void call(const Step& step);
void leave(const Step& step);
void exit_threads(const Step& step);

void arrive_at_barrier(const Step& step);
void complete_barriers(Block& block);  // those that waited only for threads that have ended

// Runs a collective if its lanes need no others. It leaves the paths alone.
bool run_collective_at_once(const Step& step);
void complete_collectives(Warp& warp);

// Runs the warp until it must wait, or has had its turn.
void run_turn(Warp& warp);

}  // namespace shakedown::sim
