#include <shakedown/timeline.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <shakedown/check.hpp>
#include <shakedown/step.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

Event make_timing_event() {
  Event event;
  CUDA_CHECK(cudaEventCreate(event.out()));
  return event;
}

std::string draw_row(const Chart& chart, const std::string& stage, double ms_per_column, int columns) {
  const auto column_at = [&](double ms) { return static_cast<int>(std::lround(ms / ms_per_column)); };
  std::string row(columns, ' ');
  bool even = true;
  for (const Span& span : chart.spans) {
    if (span.stage != stage) continue;
    const int first = std::clamp(column_at(span.begin_ms), 0, columns - 1);
    const int last = std::clamp(column_at(span.end_ms), first + 1, columns);  // the briefest still shows
    std::fill(row.begin() + first, row.begin() + last, even ? '#' : '=');
    even = !even;
  }
  return fmt::format("  {:<9}|{}|\n", stage, row);
}

}  // namespace

std::string draw_charts(const std::vector<Chart>& charts, int columns) {
  double longest = 1e-6;
  for (const Chart& chart : charts) longest = std::max(longest, chart.end_ms());
  std::string text;
  for (const Chart& chart : charts) {
    text += fmt::format("{}, {:.2f} ms\n", chart.title, chart.end_ms());
    for (const std::string& stage : chart.stages()) text += draw_row(chart, stage, longest / columns, columns);
  }
  return text;
}

Event Timeline::mark(cudaStream_t stream) {
  if (spare_events_.empty()) spare_events_.push_back(make_timing_event());
  Event event = std::move(spare_events_.back());
  spare_events_.pop_back();
  CUDA_CHECK(cudaEventRecord(event, stream));
  return event;
}

void Timeline::record(const std::string& title, const std::function<void()>& work) {
  if (simulated) return;
  const Step step("timeline of " + title);
  // The first pass makes the events, which is slow. The second reuses them, and is the one that is drawn.
  for (int pass = 0; pass < 2; ++pass) {
    for (Marks& marks : marks_) {
      spare_events_.push_back(std::move(marks.begin));
      spare_events_.push_back(std::move(marks.end));
    }
    marks_.clear();
    recording_ = true;
    work();
    recording_ = false;
    CUDA_CHECK(cudaDeviceSynchronize());
  }

  const auto ms_at = [&](cudaEvent_t event) {
    float ms = 0;
    CUDA_CHECK(cudaEventElapsedTime(&ms, marks_.front().begin, event));
    return ms;
  };
  Chart& chart = charts_.emplace_back(Chart{title, {}});
  for (const Marks& marks : marks_) chart.spans.push_back({marks.stage, ms_at(marks.begin), ms_at(marks.end)});
}

void Timeline::report(Run& run) const {
  print("{}", draw_charts(charts_, 66));
  for (const Chart& chart : charts_) run.timeline(chart);
}

}  // namespace shakedown
