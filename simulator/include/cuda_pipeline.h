// Programs include this for the names that cuda_pipeline_primitives.h declares.
#pragma once

#include "cuda_pipeline_primitives.h"
