// Uses all that version 0.1 declared in the headers of Shakedown::core. Each section is compiled alone.
// Structs are filled in by position, as a user may have done, so a new field has to go at the end.
#include "uses.hpp"

#ifdef USE_CAPABILITY
#include <shakedown/capability.hpp>
using namespace shakedown;
void use_capability(const DeviceFacts& gpu) {
  using C = Capability;
  are<C>(C::gpu, C::device_memory_pools, C::host_memory_pools, C::plain_host_memory_pools, C::memory_pool_ipc,
         C::memory_ipc, C::mapped_host_memory, C::managed_memory, C::concurrent_managed_access, C::managed_memory_pools,
         C::virtual_memory_management, C::cooperative_launch, C::cluster_launch, C::peer_access, C::second_gpu,
         C::second_process, C::nvrtc, C::nvjitlink);
  const Answer answer{Answer::Value::yes, std::string()};
  are<Answer::Value>(answer.value, Answer::Value::no, Answer::Value::unknown);
  const CapabilityRow row{C::gpu, "name", "sentence", [](const DeviceFacts&) { return Answer(); }, false};
  are<C>(row.capability);
  are<std::string_view>(row.name, row.sentence);
  are<std::vector<CapabilityRow>>(capability_table());
  are<CapabilityRow>(row_of(C::gpu));
  const Need need = C::gpu;
  are<Need::Kind>(Need::Kind::capability, Need::Kind::compute_capability, Need::Kind::toolkit);
  are<Need>(Need(Need::Kind::driver, 12, 2), *Need::named("gpu"), compute_capability(8, 0), toolkit(12, 2),
            driver(12, 2));
  are<std::string>(answer.evidence, answer.word(), need.name(), need.sentence());
  are<Answer>(row.detect(gpu), need.answer(gpu, 12020));
  are<bool>(answer.is_yes(), answer.is_no(), row.shown_by_calls, need.is(C::gpu), need.shown_by_calls());
  are<int>(need.lowest_compute_capability());
}
#endif

#ifdef USE_COMMAND_LINE
#include <shakedown/command_line.hpp>
using namespace shakedown;
void use_command_line(int argc, const char* const* argv) {
  CommandLine first("program", "summary", "operands");
  CommandLine("program", "summary").flag("name", "help").option("name", "VALUE", "help").parse(argc, argv);
  CommandLine line(std::move(first));
  are<std::vector<std::string>>(line.parse_up_to_dashes(argc, argv), line.values("name"), line.operands());
  are<std::string>(line.value("name").value(), line.help());
  are<bool>(line.has("name"));
}
#endif

#ifdef USE_DESCRIPTION
#include <shakedown/description.hpp>
using namespace shakedown;
void use_description() {
  constexpr SizeOption option{"name", "help", 1, 2, 3};
  static_assert(option.quick == 1 && option.bench == 2 && option.limit == 3 && option.name[0] == 'n');
  const Build build{12020, "87"};
  const Description sample{"name",  "topic",  "summary", {Capability::gpu}, {Capability::nvrtc},
                           "other", {option}, build};
  are<const char*>(option.name, option.help);
  are<int>(sample.build.toolkit);
  are<std::string>(sample.name, sample.topic, sample.summary, sample.otherwise, build.architectures);
  are<std::vector<Need>>(sample.needs, sample.uses_if_present);
  are<std::vector<SizeOption>>(sample.options);
}
#endif

#ifdef USE_DRIVER
#include <shakedown/driver.hpp>
using namespace shakedown;
void use_driver() {
  using S = DriverReading::State;
  DriverReading reading{S::hidden, "detail", 1, 2, std::vector<DeviceFacts>(), "library"};
  are<S>(reading.state, S::not_installed, S::wont_load, S::stub, S::no_device, S::call_failed, S::ready);
  are<std::string>(reading.detail, reading.library);
  are<int>(reading.error, reading.version);
  are<std::vector<DeviceFacts>>(reading.devices);
  reading = read_driver(Platform());
  look_for_library("nvrtc", reading);
}
#endif

#ifdef USE_FACTS
#include <shakedown/facts.hpp>
using namespace shakedown;
void use_facts() {
  using A = Attribute;
  are<A>(A::clock_khz, A::multiprocessors, A::integrated, A::can_map_host_memory, A::compute_mode, A::memory_clock_khz,
         A::threads_per_multiprocessor, A::copy_engines, A::compute_major, A::compute_minor,
         A::shared_memory_per_multiprocessor, A::managed_memory, A::host_native_atomics, A::pageable_memory_access,
         A::concurrent_managed_access, A::host_pointer_for_registered_memory, A::cooperative_launch,
         A::shared_memory_opt_in, A::host_register, A::pageable_access_by_host_page_tables,
         A::virtual_memory_management, A::memory_pools, A::pool_handle_types, A::cluster_launch, A::tensor_maps,
         A::host_numa_id, A::host_numa_memory_pools, A::host_memory_pools);
  const NamedAttribute named{A::integrated, "integrated"};
  are<std::vector<NamedAttribute>>(known_attributes());
  are<std::string_view>(named.name, name_of(named.attribute));
  const DeviceFacts gpu{"name", "uuid", "bus", 1, {{A::integrated, 1}}, {1}, 12020, 1, false, {{"nvrtc", true}},
                        nullptr};
  are<std::string>(gpu.name, gpu.uuid, gpu.bus_address, facts_text(gpu), version_text(12020));
  are<std::uint64_t>(gpu.memory_bytes);
  are<std::map<A, std::optional<int>>>(gpu.attributes);
  are<std::vector<int>>(gpu.peers);
  are<std::map<std::string, bool>>(gpu.libraries);
  are<std::shared_ptr<const DeviceFacts>>(gpu.emulated_board);
  are<int>(gpu.driver, gpu.gpu_count, gpu.value(A::integrated).value(), gpu.compute_capability());
  are<bool>(gpu.wsl, gpu.flag(A::integrated), gpu.was_asked(A::integrated), gpu.takes_one_process());
  are<DeviceFacts>(facts_from_text("text"));
}
#endif

#ifdef USE_LIBRARY
#include <shakedown/library.hpp>
using namespace shakedown;
void use_library() {
  const Library library{nullptr, false, "error"};
  are<Library>(load_library("libm.so.6"), load_toolkit_library("nvrtc"));
  are<void*>(library.handle);
  are<bool>(library.installed);
  are<std::string>(library.error);
}
#endif

#ifdef USE_NUMBER
#include <shakedown/number.hpp>
using namespace shakedown;
void use_number() {
  are<std::uint64_t>(parse_whole_number("--n", "1", 0, 9));
  are<double>(parse_seconds("--n", "1", 9), parse_duration("--n", "1m"), parse_percentage("--n", "1%"));
}
#endif

#ifdef USE_OUT_OF_MEMORY
#include <shakedown/out_of_memory.hpp>
using namespace shakedown;
void use_out_of_memory() {
  are<Request>(Request::context, Request::device, Request::host, Request::reservation, request_of("cudaMalloc"));
  const MemoryFigures figures{std::nullopt, 1, 2, 3, 4, std::nullopt, 5, true};
  are<std::uint64_t>(figures.address_limit.value(), figures.address_used, figures.largest_range, figures.host_available,
                     figures.host_total, figures.device_free.value(), figures.device_total, address_space_used(),
                     largest_that_fits(1, [](std::uint64_t) { return true; }));
  are<Failure>(explain_out_of_memory("what", Request::host, probe_host_memory()),
               explain_unavailable("what", figures.integrated, figures));
  are<std::string>(size_text(1));
}
#endif

#ifdef USE_OUTPUT_FILE
#include <shakedown/output_file.hpp>
using namespace shakedown;
void use_output_file() {
  const OutputFile file("path");
  file.write("content");
  are<bool>(file.replaceable(), write_all(1, "bytes"));
}
#endif

#ifdef USE_PLATFORM
#include <shakedown/platform.hpp>
using namespace shakedown;
void use_platform() {
  const Platform platform{{"node"}, {"address"}, true, true, true, std::nullopt};
  are<std::vector<std::string>>(platform.device_nodes, platform.pci_gpus, system_names_in("/dev"));
  are<bool>(platform.tegra, platform.container, platform.wsl, system_has("/dev"), gpus_hidden_on_purpose(platform),
            environment_requires_gpu());
  are<std::string>(platform.visible_devices.value(), read_system_file("/a"), read_system_file("/a", 1),
                   system_path("/a"), sign_of_a_gpu(read_platform()).value(), environment_text("NAME"));
  static_assert(std::string_view(board_name_variable) == "SHAKEDOWN_AS");
  static_assert(std::string_view(board_facts_variable) == "SHAKEDOWN_BOARD_FACTS");
}
#endif

#ifdef USE_RESULT
#include <shakedown/result.hpp>
using namespace shakedown;
void use_result() {
  static_assert(exit_passed == 0 && exit_failed == 1 && exit_usage == 64 && exit_waived == 77);
  using C = Cause;
  are<C>(C::wrong_result, C::cuda_error, C::out_of_memory, C::address_space, C::setup, C::crash, C::timeout,
         C::no_verdict, C::unexpected_waiver, C::missing, C::too_slow, C::exit_code, C::inexact_needs, C::missed_fault);
  const Metric metric{"name", 1.0, "unit"};
  const Span span{"stage", 0.0, 1.0};
  // Structs this small get unpacked, so they can take no new field at all.
  [[maybe_unused]] const auto& [metric_name, metric_value, metric_unit] = metric;
  [[maybe_unused]] const auto& [span_stage, span_begin, span_end] = span;
  const Chart chart{"title", {span}};
  Result result{"sample",      0,     1,   Status::passed, {"gpu"}, C::crash, "message",
                "explanation", "log", 1.0, {metric},       {chart}, false,    "reason"};
  result.pass();
  result.waive({"gpu"}, "why");
  result.fail(C::crash, "why");
  const Failure failure(C::crash, "message", "explanation");
  are<std::runtime_error>(Failure(C::crash, "message"), UsageError("message"));
  are<Status>(result.status, Status::waived, Status::failed, status_named("passed").value());
  are<C>(result.cause.value(), failure.cause(), cause_named("crash").value());
  are<std::string>(metric.name, metric.unit, span.stage, chart.title, result.sample, result.message, result.explanation,
                   result.log, result.known_failure, failure.explanation(), verdict_line(failure.result()));
  are<std::string_view>(name_of(Status::passed), name_of(C::crash));
  are<std::vector<std::string>>(chart.stages(), result.missing);
  are<double>(metric.value, span.begin_ms, span.end_ms, chart.end_ms(), result.seconds);
  are<int>(result.device, result.attempt, exit_code_for(Status::passed));
  are<bool>(result.by_exit_code, result.is_known_failure());
  are<std::vector<Span>>(chart.spans);
  are<std::vector<Metric>>(result.metrics);
  are<std::vector<Chart>>(result.timelines);
  are<const Metric*>(result.metric("name"));
}
#endif

#ifdef USE_SUGGEST
#include <shakedown/suggest.hpp>
void use_suggest() { are<std::string>(shakedown::suggestion("given", {"name"})); }
#endif

#ifdef USE_VERDICT
#include <shakedown/verdict.hpp>
using namespace shakedown;
void use_verdict() {
  are<std::optional<Result>>(check_machine(DriverReading(), Platform(), true),
                             check_device(Description(), DeviceFacts()));
  check_device_index(0, 1);
}
#endif
