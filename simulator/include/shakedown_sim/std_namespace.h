// cuda::std is the host's own standard library here, since clang lets device code call whatever is constexpr in it.
#pragma once

namespace std {}

namespace cuda {
namespace std {
using namespace ::std;
}
}  // namespace cuda
