// Programs include this for names that cuda_runtime.h declares.
#pragma once

#include "cuda_runtime.h"
