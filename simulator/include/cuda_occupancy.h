// Thrust includes this, and uses nothing of it. The occupancy calls of the runtime are in cuda_runtime.h.
#pragma once
