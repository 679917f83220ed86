// This compiles only if what cupti.hpp declares agrees with CUPTI's own header.
#include <cstddef>

#include <cupti.h>

#include "inject/cupti.hpp"

namespace cupti = shakedown::cupti;

static_assert(offsetof(cupti::CallbackData, site) == offsetof(CUpti_CallbackData, callbackSite));
static_assert(offsetof(cupti::CallbackData, function_name) == offsetof(CUpti_CallbackData, functionName));
static_assert(offsetof(cupti::CallbackData, arguments) == offsetof(CUpti_CallbackData, functionParams));
static_assert(offsetof(cupti::CallbackData, return_value) == offsetof(CUpti_CallbackData, functionReturnValue));
static_assert(int{cupti::driver_api} == CUPTI_CB_DOMAIN_DRIVER_API);
static_assert(int{cupti::runtime_api} == CUPTI_CB_DOMAIN_RUNTIME_API);
static_assert(int{cupti::entering} == CUPTI_API_ENTER && int{cupti::leaving} == CUPTI_API_EXIT);
static_assert(cupti::invalid_parameter == CUPTI_ERROR_INVALID_PARAMETER);
static_assert(cupti::multiple_subscribers == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
static_assert(cupti::insufficient_privileges == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
