#include "report/run_options_json.hpp"

namespace shakedown {
namespace {

template <class T>
Json value_or(const std::optional<T>& value, const Json& fallback) {
  return value ? Json(*value) : fallback;
}

}  // namespace

Json options_json(const RunOptions& options) {
  return {{"command", options.command},
          {"as", text_or_null(options.as)},
          {"samples_dir", options.selection.samples_dir},
          {"foreign", options.selection.foreign},
          {"foreign_args", text_or_null(options.selection.foreign_args)},
          {"launcher", options.selection.launcher},
          {"patterns", options.selection.patterns},
          {"exclude", options.selection.excludes},
          {"timeout", options.timeout_seconds()},
          {"jobs", options.jobs},
          {"device", value_or(options.device, "all")},
          {"repeat", value_or(options.repeat, options.duration ? Json() : Json(1))},
          {"duration", value_or(options.duration, Json())},
          {"expect", text_or_null(options.expect)},
          {"speed_tolerance", options.speed_tolerance},
          {"known_failures", text_or_null(options.known_failures)},
          {"bench", options.bench},
          {"preflight", options.preflight},
          {"require_gpu", options.require_gpu},
          {"require", options.required}};
}

RunOptions options_from_json(const Document& file, const Json& json) {
  RunOptions options;
  file.read(json, "command", options.command);
  file.read(json, "as", options.as);
  file.read(json, "foreign", options.selection.foreign);
  file.read(json, "foreign_args", options.selection.foreign_args);
  file.read(json, "launcher", options.selection.launcher);
  file.read(json, "samples_dir", options.selection.samples_dir);
  options.selection.default_dir = !options.selection.foreign;  // where the samples were is no use on another machine
  file.read(json, "repeat", options.repeat);
  file.read(json, "duration", options.duration);
  file.read(json, "expect", options.expect);
  file.read(json, "speed_tolerance", options.speed_tolerance);
  file.read(json, "bench", options.bench);
  file.read(json, "preflight", options.preflight);
  file.read(json, "require_gpu", options.require_gpu);
  file.read(json, "require", options.required);
  // A report saves the timeout that was in force. Only one that differs from the default was the user's choice.
  const double default_timeout = options.timeout_seconds();
  file.read(json, "timeout", options.timeout);
  if (options.timeout == default_timeout) options.timeout.reset();
  return options;
}

}  // namespace shakedown
