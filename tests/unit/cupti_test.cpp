// Holds the layouts that we write out against CUPTI's own headers, where those are installed.
#include <cupti.h>
#include <gtest/gtest.h>

#include "inject/cupti.hpp"
#include "inject/signature.hpp"

namespace shakedown {
namespace {

static_assert(offsetof(cupti::CallbackData, function_name) == offsetof(CUpti_CallbackData, functionName));
static_assert(offsetof(cupti::CallbackData, arguments) == offsetof(CUpti_CallbackData, functionParams));
static_assert(offsetof(cupti::CallbackData, return_value) == offsetof(CUpti_CallbackData, functionReturnValue));
static_assert(int{cupti::driver_api} == CUPTI_CB_DOMAIN_DRIVER_API && int{cupti::leaving} == CUPTI_API_EXIT);
static_assert(cupti::multiple_subscribers == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
static_assert(cupti::insufficient_privileges == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);

CUstream_st* const stream = reinterpret_cast<CUstream>(0x500);

TEST(Signatures, ReadAndSpoilALaunch) {
  cuLaunchKernel_params arguments{reinterpret_cast<CUfunction>(7), 2, 3, 4, 5, 6, 7, 8, stream, nullptr, nullptr};
  const Signature signature = *Signature::of("cuLaunchKernel_ptsz");
  EXPECT_EQ(signature.read(&arguments).stream, 0x500U);
  signature.spoil(&arguments);
  EXPECT_EQ(arguments.gridDimX, 0U);
  arguments.hStream = nullptr;
  EXPECT_NE(signature.read(&arguments).stream, legacy_stream);
  EXPECT_EQ(Signature::of("cuLaunchKernel")->read(&arguments).stream, legacy_stream);
}

TEST(Signatures, SpoilACopyOfTheProgramsStruct) {
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_HOST_NUMA;
  cuMemPoolCreate_params arguments{nullptr, &properties};
  const Signature signature = *Signature::of("cuMemPoolCreate");
  EXPECT_EQ(signature.read(&arguments).pool_kind, PoolKind::host_numa);
  signature.spoil(&arguments);
  EXPECT_EQ(arguments.poolProps->allocType, CU_MEM_ALLOCATION_TYPE_INVALID);
  EXPECT_EQ(properties.allocType, CU_MEM_ALLOCATION_TYPE_PINNED);
}

TEST(Signatures, ReadArgumentsOfMixedSizes) {
  const cuMemAdvise_v2_params advise{1, 2, CU_MEM_ADVISE_SET_ACCESSED_BY, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  EXPECT_TRUE(Signature::of("cuMemAdvise_v2")->read(&advise).names_a_gpu);
  const cuKernelSetAttribute_params attribute{CU_FUNC_ATTRIBUTE_NUM_REGS, 99, reinterpret_cast<CUkernel>(7), 0};
  const Call set = Signature::of("cuKernelSetAttribute")->read(&attribute);
  EXPECT_EQ(set.value, 99);
  EXPECT_EQ(set.function, 7U);
  const cuMemsetD8Async_params fill{1, 2, 3, stream};
  EXPECT_EQ(Signature::of("cuMemsetD8Async")->read(&fill).stream, 0x500U);
  const cuMemAllocPitch_v2_params pitched{nullptr, nullptr, 10, 20, 4};
  EXPECT_EQ(Signature::of("cuMemAllocPitch_v2")->read(&pitched).bytes, 200U);
}

}  // namespace
}  // namespace shakedown
