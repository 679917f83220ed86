// Events. One holds the clock of a stream as it was at the last cudaEventRecord.
#pragma once

#include "runtime/work.hpp"

namespace shakedown::sim::runtime {

WorkPtr event_record_work(cudaEvent_t event);
WorkPtr event_wait_work(cudaEvent_t event);

}  // namespace shakedown::sim::runtime
