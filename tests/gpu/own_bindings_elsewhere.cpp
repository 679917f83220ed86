// A second file of ownBindings. It binds functions and calls none of them.
#include <shakedown/driver_calls.hpp>

SHAKEDOWN_BIND_DRIVER(cuDeviceGet);
SHAKEDOWN_BIND_DRIVER(cuDriverGetVersion);
