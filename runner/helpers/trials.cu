// `trials CAPABILITY [OPTION...]`: a tiny real use of one capability, for `shakedown doctor`. It speaks the samples'
// contract, so the runner needs no CUDA.
#include "helpers/trials.hpp"

#include <cooperative_groups.h>

#include <shakedown/driver_calls.hpp>
#if __has_include(<nvrtc.h>)
#include <shakedown/nvrtc_calls.hpp>
#endif
#if __has_include(<nvJitLink.h>)
#include <shakedown/nvjitlink_calls.hpp>
#endif

namespace {

// Every trial ends with a kernel that writes each thread's number.
__global__ void number(float* values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = static_cast<float>(i);
}

__global__ void number_across_blocks(float* values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[count - 1 - i] = static_cast<float>(i);
  cooperative_groups::this_grid().sync();
  values[i] = count - 1 - values[i];
}

__global__ void number_when_told(float* values, const volatile unsigned* flag) {
  const long long start = clock64();
  while (*flag == 0 && clock64() - start < 2'000'000'000) continue;
  if (*flag != 0) values[threadIdx.x] = static_cast<float>(threadIdx.x);
}

CUmemAllocationProp memory_of(int device) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  return properties;
}

size_t page_size(int device) {
  const CUmemAllocationProp properties = memory_of(device);
  size_t size = 0;
  CUDA_CHECK(cuMemGetAllocationGranularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  return size;
}

}  // namespace

sd::Allocation make_page(int device, CUmemAllocationHandleType handle_types) {
  CUmemAllocationProp properties = memory_of(device);
  properties.requestedHandleTypes = handle_types;
  sd::Allocation page;
  CUDA_CHECK(cuMemCreate(page.out(), page_size(device), &properties, 0));
  return page;
}

void with_mapped_page(int device, CUmemGenericAllocationHandle page, const std::function<void(float*)>& use_it) {
  const CUmemAccessDesc grant{memory_of(device).location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const size_t size = page_size(device);
  CUdeviceptr range = 0;
  CUDA_CHECK(cuMemAddressReserve(&range, size, 0, 0, 0));
  CUDA_CHECK(cuMemMap(range, size, 0, page, 0));
  CUDA_CHECK(cuMemSetAccess(range, size, &grant, 1));
  use_it(reinterpret_cast<float*>(range));
  CUDA_CHECK(cuMemUnmap(range, size));
  CUDA_CHECK(cuMemAddressFree(range, size));
}

void expect_numbers(sd::Run& run, const std::vector<float>& values) {
  std::vector<float> expected(count);
  for (unsigned i = 0; i < count; ++i) expected[i] = static_cast<float>(i);
  run.expect_equal("the kernel's numbers", values, expected);
}

void launch(void* memory) {
  number<<<1, count>>>(static_cast<float*>(memory));
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
}

void use(sd::Run& run, void* memory) {
  auto* values = static_cast<float*>(memory);
  const std::vector<float> noise = sd::random_values(count);
  CUDA_CHECK(cudaMemcpy(values, noise.data(), bytes, cudaMemcpyDefault));
  launch(values);
  expect_numbers(run, sd::to_host(values, count));
}

void gpu(sd::Run& run) { use(run, sd::DeviceBuffer<float>(count).get()); }

void open_to(cudaMemPool_t pool, int device) {
  const cudaMemAccessDesc grant{{cudaMemLocationTypeDevice, device}, cudaMemAccessFlagsProtReadWrite};
  CUDA_CHECK(cudaMemPoolSetAccess(pool, &grant, 1));
}

namespace {

void pool_at(sd::Run& run, cudaMemLocation location) {
  const sd::MemPool pool = sd::make_pool(location, bytes);
  open_to(pool, run.device());
  with_memory_from(pool, [&](float* values) { use(run, values); });
}

void managed_pool(sd::Run& run) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypeManaged;
  properties.location = run.device_location();
  sd::MemPool pool;
  sd::check_room_for_managed_pool(run.gpu());
  CUDA_CHECK(cudaMemPoolCreate(pool.out(), &properties));
  with_memory_from(pool, [&](float* values) { use(run, values); });
}

void mapped_memory(sd::Run& run) {
  sd::PinnedPtr<float> host;
  void* mapped = nullptr;
  CUDA_CHECK(cudaHostAlloc(host.out(), bytes, cudaHostAllocMapped));
  CUDA_CHECK(cudaHostGetDevicePointer(&mapped, host.get(), 0));
  sd::poison(host.get(), count);
  launch(mapped);
  expect_numbers(run, {host.get(), host.get() + count});
}

template <bool prefetched>
void managed_memory(sd::Run& run) {
  sd::DevicePtr<float> values;
  CUDA_CHECK(cudaMallocManaged(values.out(), bytes));
  sd::poison(values.get(), count);
  if (prefetched) CUDA_CHECK(cudaMemPrefetchAsync(values.get(), bytes, run.device_location(), 0, cudaStreamLegacy));
  launch(values.get());
  expect_numbers(run, {values.get(), values.get() + count});
}

void registered_memory(sd::Run& run) {
  std::vector<float> values(count);
  void* mapped = nullptr;
  CUDA_CHECK(cudaHostRegister(values.data(), bytes, cudaHostRegisterDefault));
  CUDA_CHECK(cudaHostGetDevicePointer(&mapped, values.data(), 0));
  launch(mapped);
  CUDA_CHECK(cudaHostUnregister(values.data()));
  expect_numbers(run, values);
}

// The host can set the flag in time only if the launch returns while its kernel waits.
void asynchronous_launches(sd::Run& run) {
  const sd::DeviceBuffer<float> values(count);
  const sd::PinnedPtr<unsigned> flag = sd::make_pinned<unsigned>(1);
  *flag = 0;
  number_when_told<<<1, count>>>(values, flag);
  CUDA_CHECK(cudaGetLastError());
  __atomic_store_n(flag.get(), 1, __ATOMIC_RELAXED);
  expect_numbers(run, values.to_host());
}

void virtual_memory(sd::Run& run) {
  with_mapped_page(run.device(), make_page(run.device(), CU_MEM_HANDLE_TYPE_NONE),
                   [&](float* page) { use(run, page); });
}

void launch_two_blocks(sd::Run& run, void (*kernel)(float*), cudaLaunchAttribute attribute) {
  const sd::DeviceBuffer<float> values(count);
  const cudaLaunchConfig_t config{dim3(2), dim3(count / 2), 0, nullptr, &attribute, 1};
  CUDA_CHECK(cudaLaunchKernelEx(&config, kernel, values.get()));
  expect_numbers(run, values.to_host());
}

void cooperative_launch(sd::Run& run) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  launch_two_blocks(run, number_across_blocks, attribute);
}

void cluster_launch(sd::Run& run) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {2, 1, 1};
  launch_two_blocks(run, number, attribute);
}

void second_gpu(sd::Run& run) {
  CUDA_CHECK(cudaSetDevice((run.device() + 1) % run.gpu().gpu_count));
  gpu(run);
}

// The owner reads its own memory back, since an IOMMU can lose a peer's writes with no error.
void peer_access(sd::Run& run) {
  for (const int owner : run.gpu().peers) {
    CUDA_CHECK(cudaSetDevice(owner));
    const sd::DeviceBuffer<float> values(count);
    CUDA_CHECK(cudaSetDevice(run.device()));
    CUDA_CHECK(cudaDeviceEnablePeerAccess(owner, 0));
    launch(values.get());
    CUDA_CHECK(cudaSetDevice(owner));
    expect_numbers(run, values.to_host());
  }
}

#if __has_include(<nvrtc.h>)
std::string compiled(const sd::Run& run, bool to_be_linked) {
  const char* source = R"(extern "C" __global__ void number(float* values) { values[threadIdx.x] = threadIdx.x; })";
  const std::string architecture = "--gpu-architecture=sm_" + std::to_string(run.gpu().compute_capability());
  const char* options[] = {architecture.c_str(), to_be_linked ? "-rdc=true" : "-rdc=false"};
  sd::NvrtcProgram program;
  size_t size = 0;
  CUDA_CHECK(nvrtcCreateProgram(program.out(), source, "number.cu", 0, nullptr, nullptr));
  CUDA_CHECK(nvrtcCompileProgram(program, 2, options));
  CUDA_CHECK(nvrtcGetCUBINSize(program, &size));
  std::string code(size, '\0');
  CUDA_CHECK(nvrtcGetCUBIN(program, code.data()));
  return code;
}

void load_and_launch(sd::Run& run, const std::string& code) {
  sd::Module module;
  CUfunction kernel = nullptr;
  const sd::DeviceBuffer<float> values(count);
  float* address = values;
  void* arguments[] = {static_cast<void*>(&address)};
  CUDA_CHECK(cuModuleLoadData(module.out(), code.data()));
  CUDA_CHECK(cuModuleGetFunction(&kernel, module, "number"));
  CUDA_CHECK(cuLaunchKernel(kernel, 1, 1, 1, count, 1, 1, 0, nullptr, arguments, nullptr));
  expect_numbers(run, values.to_host());
}

void nvrtc(sd::Run& run) { load_and_launch(run, compiled(run, /*to_be_linked=*/false)); }
#endif

#if __has_include(<nvrtc.h>) && __has_include(<nvJitLink.h>)
void nvjitlink(sd::Run& run) {
  const std::string object = compiled(run, /*to_be_linked=*/true);
  const std::string architecture = "-arch=sm_" + std::to_string(run.gpu().compute_capability());
  const char* option = architecture.c_str();
  sd::Linker linker;
  size_t size = 0;
  CUDA_CHECK(nvJitLinkCreate(linker.out(), 1, &option));
  CUDA_CHECK(nvJitLinkAddData(linker, NVJITLINK_INPUT_CUBIN, object.data(), object.size(), "number"));
  CUDA_CHECK(nvJitLinkComplete(linker));
  CUDA_CHECK(nvJitLinkGetLinkedCubinSize(linker, &size));
  std::string code(size, '\0');
  CUDA_CHECK(nvJitLinkGetLinkedCubin(linker, code.data()));
  load_and_launch(run, code);
}
#endif

__global__ void read_texture(float* values, cudaTextureObject_t texture) {
  values[threadIdx.x] = tex2D<float>(texture, static_cast<float>(threadIdx.x) + 0.5f, 0.5f);
}

void textures(sd::Run& run) {
  std::vector<float> numbers(count);
  for (unsigned i = 0; i < count; ++i) numbers[i] = static_cast<float>(i);
  const cudaChannelFormatDesc one_float = cudaCreateChannelDesc<float>();
  sd::Array array;
  CUDA_CHECK(cudaMallocArray(array.out(), &one_float, count, 1));
  CUDA_CHECK(cudaMemcpy2DToArray(array, 0, 0, numbers.data(), bytes, bytes, 1, cudaMemcpyHostToDevice));
  cudaResourceDesc image{};
  image.resType = cudaResourceTypeArray;
  image.res.array.array = array;
  const cudaTextureDesc nearest_texel{};
  sd::Texture texture;
  CUDA_CHECK(cudaCreateTextureObject(texture.out(), &image, &nearest_texel, nullptr));
  const sd::DeviceBuffer<float> values(count);
  read_texture<<<1, count>>>(values, texture);
  expect_numbers(run, values.to_host());
}

struct Trial {
  const char* name;
  sd::Lesson lesson;
  sd::Need also_needs = sd::Capability::gpu;
};

const std::vector<Trial> trials{
    {"gpu", gpu},
    {"device_memory_pools", [](sd::Run& run) { pool_at(run, run.device_location()); }},
    {"host_memory_pools", [](sd::Run& run) { pool_at(run, run.host_pool_location()); }},
    {"plain_host_memory_pools", [](sd::Run& run) { pool_at(run, {cudaMemLocationTypeHost, 0}); }, sd::toolkit(13, 0)},
    {"memory_pool_ipc", pool_ipc, sd::Capability::second_process},
    {"memory_ipc", memory_ipc, sd::Capability::second_process},
    {"mapped_host_memory", mapped_memory},
    {"managed_memory", managed_memory<false>},
    {"concurrent_managed_access", managed_memory<true>},
    {"managed_memory_pools", managed_pool, sd::toolkit(13, 0)},
    {"virtual_memory_management", virtual_memory},
    {"cooperative_launch", cooperative_launch},
    {"cluster_launch", cluster_launch},
    {"peer_access", peer_access},
    {"second_gpu", second_gpu},
    {"second_process", second_process},
#if __has_include(<nvrtc.h>)
    {"nvrtc", nvrtc},
#else
    {"nvrtc", nullptr, sd::built_with(sd::Capability::nvrtc, false)},
#endif
#if __has_include(<nvrtc.h>) && __has_include(<nvJitLink.h>)
    {"nvjitlink", nvjitlink, sd::Capability::nvrtc},
#else
    {"nvjitlink", nullptr, sd::built_with(sd::Capability::nvjitlink, false)},
#endif
    {"tensor_maps", tensor_maps},
    {"host_register", registered_memory, sd::Capability::mapped_host_memory},
    {"green_contexts", green_contexts, sd::toolkit(12, 5)},
    {"conditional_graph_nodes", conditional_graph_nodes, sd::toolkit(12, 3)},
    {"batched_copies", batched_copies, sd::toolkit(13, 0)},
    {"virtual_memory_ipc", virtual_memory_ipc, sd::Capability::second_process},
    {"asynchronous_launches", asynchronous_launches, sd::Capability::mapped_host_memory},
    {"vulkan", vulkan},
    {"cublas", cublas},
    {"cufft", cufft},
    {"cudnn", cudnn},
    {"textures", textures},
    {"real_gpu", gpu},
    {"take_offer", take_offer},
};

}  // namespace

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  const auto trial = std::find_if(trials.begin(), trials.end(), [&](const Trial& known) { return known.name == name; });
  if (trial == trials.end()) {
    std::fputs("Usage: trials CAPABILITY [OPTION...]\n", stderr);
    return sd::exit_usage;
  }
  return sd::Sample("A tiny real use of one capability", name.c_str())
      .needs(sd::Need::named(name).value_or(sd::Capability::gpu))
      .needs(trial->also_needs)
      .main(argc - 1, argv + 1, trial->lesson);
}
