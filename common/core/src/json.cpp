#include <shakedown/json.hpp>

#include <cmath>

#include <shakedown/text.hpp>

namespace shakedown {
namespace {

bool limit_depth(int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
  if (depth <= json_depth_limit) return true;
  throw std::runtime_error("it is nested more than " + std::to_string(json_depth_limit) + " deep");
}

bool is_set(const Json& value) {
  return value.is_string() ? !value.get_ref<const std::string&>().empty()
                           : !value.empty() && value != false && value != 0;
}

// An attribute's value is null if the driver is older than the attribute.
void attribute_fields(Fields& field, DeviceFacts& gpu) {
  Json attributes = Json::object();
  for (const auto& [attribute, value] : gpu.attributes) {
    attributes[std::string(name_of(attribute))] = or_null(value);
  }
  for (const auto& [name, value] : gpu.unknown_attributes) attributes[name] = parse_json(value);
  field.derived("attributes", attributes);

  const Json* saved = field.find("attributes");
  if (saved == nullptr) return;
  for (const auto& entry : saved->items()) gpu.unknown_attributes[entry.key()] = json_text(entry.value());
  for (const NamedAttribute& known : known_attributes()) {
    const std::string name(known.name);
    if (gpu.unknown_attributes.erase(name) == 0) continue;
    const Json& value = saved->at(name);
    gpu.attributes[known.attribute] = value.is_null() ? std::nullopt : std::optional(value_of<int>(value));
  }
}

}  // namespace

Json parse_json(std::string_view text) { return Json::parse(text, limit_depth); }

Json json_in(std::istream& content) {
  try {
    return Json::parse(content, limit_depth);
  } catch (const std::exception&) {
    return nullptr;
  }
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

Fields::Fields(const Json* from, Json* to) : from_(from), to_(to) {
  if (from != nullptr && !from->is_object()) throw BadValue(*from, "an object should stand here");
  if (to != nullptr && !to->is_object()) *to = Json::object();
}

Fields Fields::object(const char* name) {
  return is_reading() ? Fields(find(name), nullptr) : Fields(nullptr, &(*to_)[name]);
}

void Fields::derived(const char* name, Json value, Saved how) {
  if (!is_reading()) put(name, std::move(value), how);
}

const Json* Fields::find(const char* name, Saved how) const {
  if (from_ == nullptr) return nullptr;
  const auto found = from_->find(name);
  if (found != from_->end() && !found->is_null()) return &*found;
  if (how == Saved::required) throw BadValue(*from_, std::string("'") + name + "' is missing");
  return nullptr;
}

void Fields::put(const char* name, Json value, Saved how) {
  if (how == Saved::if_set && !is_set(value)) return;
  (*to_)[name] = how == Saved::null_unless_set && !is_set(value) ? Json() : std::move(value);
}

void to_json(Json& json, const Cause& cause) { json = cause.name; }

void from_json(const Json& json, Cause& cause) {
  cause.name = json.get<std::string>();
  if (cause.name.empty() || cause.name.size() > 100) throw BadValue(json, "a cause takes a name of 1 to 100 bytes");
}

void to_json(Json& json, Status status) { json = name_of(status); }

void from_json(const Json& json, Status& status) {
  const std::optional<Status> named = status_named(json.get<std::string>());
  if (!named) throw BadValue(json, json_text(json).substr(0, 100) + " is not a status");
  status = *named;
}

// JSON has no NaN or infinity: both are written as null.
void fields(Fields& field, Metric& metric) {
  field("name", metric.name, Saved::required);
  field.derived("value", metric.other_value.empty() ? Json(metric.value) : parse_json(metric.other_value));
  field("unit", metric.unit);
  if (!field.is_reading()) return;
  const Json* value = field.find("value");
  metric.value = value != nullptr && value->is_number() ? value->get<double>() : std::nan("");
  if (value != nullptr && !value->is_number()) metric.other_value = json_text(*value);
}

void fields(Fields& field, Span& span) {
  field("stage", span.stage, Saved::required);
  for (const auto& [name, ms] : {std::pair{"begin_ms", &span.begin_ms}, {"end_ms", &span.end_ms}}) {
    double rounded = std::round(*ms * 1e4) / 1e4;
    field(name, field.is_reading() ? *ms : rounded);
  }
}

void fields(Fields& field, Chart& chart) {
  field("title", chart.title, Saved::required);
  field("spans", chart.spans, Saved::required);
}

void verdict_fields(Fields& field, Result& result) {
  field("status", result.status, Saved::required);
  field("missing", result.missing);
  field("cause", result.cause, result.status == Status::failed ? Saved::required : Saved::always);
  if (field.is_reading() && result.status != Status::failed) result.cause.reset();
  field("message", result.message);
  field("explanation", result.explanation, Saved::if_set);
  field("error", result.error, Saved::if_set);
  field("finding", result.diagnosis, Saved::if_set);
  field("cure", result.cure, Saved::if_set);
}

void fields(Fields& field, Result& result) {
  field("sample", result.sample);
  field("device", result.device);
  field("attempt", result.attempt);
  verdict_fields(field, result);
  field("log", result.log);
  field("seconds", result.seconds);
  field("metrics", result.metrics);
  field("workload", result.workload, Saved::if_set);
  field("sizes", result.sizes, Saved::if_set);
  field("gpu_clock", result.gpu_clock, Saved::if_set);
  field("timelines", result.timelines, Saved::if_set);
  field("simulated", result.simulated, Saved::if_set);
}

void fields(Fields& field, DeviceFacts& gpu) {
  field("name", gpu.name, Saved::required);
  field("uuid", gpu.uuid);
  field("bus_address", gpu.bus_address);
  field("memory_bytes", gpu.memory_bytes);
  attribute_fields(field, gpu);
  std::optional<std::vector<int>> peers;
  if (!field.is_reading() && gpu.knows_peers) peers = gpu.peers;
  field("peers", peers);
  field("driver", gpu.driver);
  field("gpu_count", gpu.gpu_count);
  field("wsl", gpu.wsl);
  field("libraries", gpu.libraries);
  field("features", gpu.supports, Saved::if_set);
  field("launches_blocked_by", gpu.launches_blocked_by, Saved::if_set);
  field("cudnn_version", gpu.cudnn_version, Saved::if_set);
  field("vulkan_driver_lacks", gpu.vulkan_driver_lacks, Saved::if_set);
  field("simulated", gpu.simulated, Saved::if_set);
  std::optional<DeviceFacts> board;
  if (gpu.emulated_board) board = *gpu.emulated_board;
  field("emulated_board", board, Saved::if_set);
  if (!field.is_reading()) return;
  gpu.knows_peers = peers.has_value();
  gpu.peers = peers.value_or(std::vector<int>());
  if (board) gpu.emulated_board = std::make_shared<const DeviceFacts>(*board);
}

std::string facts_text(const DeviceFacts& gpu) { return json_text(gpu); }

DeviceFacts facts_from_text(std::string_view text) { return parse_json(text); }

void to_json(Json& json, const Description& sample) {
  Json options = Json::array();
  for (const SizeOption& option : sample.options) {
    options.push_back({{"name", option.name},
                       {"help", option.help},
                       {"quick", option.quick},
                       {"bench", option.bench},
                       {"limit", option.limit}});
  }
  json = {{"name", sample.name},
          {"topic", sample.topic},
          {"summary", sample.summary},
          {"needs", texts_of(sample.needs, &Need::name)},
          {"uses_if_present", texts_of(sample.uses_if_present, &Need::name)},
          {"otherwise", or_null(sample.otherwise)},
          {"options", options}};
  if (sample.timeout_seconds != 0) json["timeout"] = sample.timeout_seconds;
  if (sample.needs_gpu_alone) json["needs_gpu_alone"] = true;
  if (sample.simulated) json["simulated"] = true;
}

}  // namespace shakedown
