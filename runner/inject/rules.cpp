#include "inject/rules.hpp"

#include <cuda.h>

#include <shakedown/size_text.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

using C = Capability;

bool is_on_host(PoolKind kind) { return kind == PoolKind::host || kind == PoolKind::host_numa; }

std::vector<Capability> pool_capabilities(const Call& call) {
  std::vector<Capability> used;
  switch (call.pool_kind) {
    case PoolKind::device: used = {C::device_memory_pools}; break;
    case PoolKind::host: used = {C::host_memory_pools, C::plain_host_memory_pools}; break;
    case PoolKind::host_numa: used = {C::host_memory_pools}; break;
    case PoolKind::managed: used = {C::managed_memory_pools}; break;
  }
  // WSL2 has managed pools, but for the default one (NVIDIA/cuda-python#1617).
  if (call.action == Action::find_pool && call.pool_kind == PoolKind::managed) {
    used.push_back(C::concurrent_managed_access);
  }
  if (call.shareable) used.push_back(C::memory_pool_ipc);
  return used;
}

// Read-mostly is documented to do nothing without concurrent access, and is not refused.
bool advice_needs_concurrent_access(const Call& call) {
  return call.names_a_gpu &&
         (call.option == CU_MEM_ADVISE_SET_PREFERRED_LOCATION || call.option == CU_MEM_ADVISE_SET_ACCESSED_BY);
}

// On Orin the default pool is refused at once (NVIDIA/cuda-python#3067). One that the program creates is accepted, if
// the driver knows its kind (#2800), and so is an allocation from it. The first copy fails (#2486).
CUresult host_pool_error(const Call& call, const DeviceFacts& board) {
  if (call.action == Action::find_pool) return CUDA_ERROR_NOT_SUPPORTED;
  const bool driver_knows_kind =
      board.driver == 0 || board.driver >= (call.pool_kind == PoolKind::host ? 13000 : 12060);
  return call.action == Action::copy || !driver_knows_kind ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

Refusal refusal_for(Capability capability, const Call& call, const DeviceFacts& board) {
  const auto refuse = [&](CUresult error, const char* alternative) {
    return Refusal{std::string(row_of(capability).name), error, alternative};
  };
  constexpr CUresult unsupported = CUDA_ERROR_NOT_SUPPORTED;
  switch (capability) {
    case C::host_memory_pools:
      return refuse(host_pool_error(call, board), "cudaMallocHost or cudaHostAlloc, as in pinnedCopyOverlap");
    case C::plain_host_memory_pools:
      return refuse(host_pool_error(call, board), "a host pool that names a NUMA node, as in hostMemoryPool");
    case C::managed_memory_pools:
      return refuse(call.action == Action::create_pool && board.driver < 13000 ? CUDA_ERROR_INVALID_VALUE : unsupported,
                    "cudaMallocManaged, as in managedAllocation");
    case C::concurrent_managed_access:
      if (call.action == Action::find_pool) return refuse(unsupported, "a pool of your own, as in managedMemoryPool");
      return refuse(CUDA_ERROR_INVALID_DEVICE, "leave the call out where cudaDevAttrConcurrentManagedAccess is 0");
    case C::memory_pool_ipc: return refuse(CUDA_ERROR_INVALID_VALUE, "shared host memory, with cudaHostRegister");
    case C::memory_ipc: return refuse(unsupported, "cuMemCreate, and cuMemExportToShareableHandle to a descriptor");
    case C::peer_access: return refuse(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, "cudaMemcpyPeer, or a single GPU");
    case C::cluster_launch: return refuse(CUDA_ERROR_INVALID_CLUSTER_SIZE, "plain blocks that share global memory");
    case C::cooperative_launch: return refuse(unsupported, "one launch for each phase");
    default: return refuse(unsupported, "cudaMalloc, and copies");
  }
}

}  // namespace

std::vector<Capability> capabilities_used(const Call& call) {
  switch (call.action) {
    case Action::create_pool:
    case Action::find_pool:
    case Action::allocate_async: return pool_capabilities(call);
    case Action::copy: return is_on_host(call.pool_kind) ? pool_capabilities(call) : std::vector<Capability>{};
    case Action::use_graph_pool: return {C::device_memory_pools};
    case Action::share_pool: return {C::memory_pool_ipc};
    case Action::allocate_managed:
    case Action::find_managed_variable: return {C::managed_memory};
    case Action::allocate_physical:
    case Action::use_virtual_memory: return {C::virtual_memory_management};
    case Action::map_host_memory: return {C::mapped_host_memory};
    case Action::share_memory: return {C::memory_ipc};
    case Action::enable_peer: return {C::peer_access};
    case Action::prefetch: return {C::concurrent_managed_access};
    case Action::advise:
      if (advice_needs_concurrent_access(call)) return {C::concurrent_managed_access};
      return {};
    case Action::launch_cooperative:
      if (call.in_clusters) return {C::cooperative_launch, C::cluster_launch};
      return {C::cooperative_launch};
    case Action::launch:
      if (call.in_clusters) return {C::cluster_launch};
      return {};
    default: return {};
  }
}

bool takes_board_memory(const Call& call, const DeviceFacts& board) {
  if (!is_allocation(call.action)) return false;
  if (board.flag(Attribute::integrated)) return true;  // there is only one memory
  if (call.action == Action::allocate_pinned || is_on_host(call.pool_kind)) return false;
  const bool managed = call.action == Action::allocate_managed || call.pool_kind == PoolKind::managed;
  return !managed || lacks(board, C::concurrent_managed_access);  // with that, managed memory spills to the host
}

std::optional<Refusal> refusal_of(const Call& call, const DeviceFacts& board, std::uint64_t bytes_held) {
  const std::uint64_t total = board.memory_bytes;
  if (total != 0 && takes_board_memory(call, board) && call.bytes > total - std::min(bytes_held, total)) {
    return Refusal{"memory", CUDA_ERROR_OUT_OF_MEMORY,
                   format("size the work by cudaMemGetInfo: the board has {} in all", size_text(total))};
  }
  const std::optional<int> shared_limit = board.value(Attribute::shared_memory_opt_in);
  if (call.action == Action::set_function_attribute && call.option == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
      shared_limit && call.value > *shared_limit) {
    return Refusal{"shared_memory", CUDA_ERROR_INVALID_VALUE,
                   format("size tiles by cudaDevAttrMaxSharedMemoryPerBlockOptin: {} bytes there", *shared_limit)};
  }
  for (const Capability capability : capabilities_used(call)) {
    if (lacks(board, capability)) return refusal_for(capability, call, board);
  }
  return std::nullopt;
}

}  // namespace shakedown
