// With a case's name, this plants its mistake. With none, it runs every sound twin.
#include <cstring>

#include "cases.hpp"

int main(int argc, char** argv) {
  for (const std::vector<Case>& cases :
       {address_cases(), ownership_cases(), unset_cases(), race_cases(), progress_cases(), count_cases()}) {
    for (const Case& one : cases) {
      if (argc > 1 && std::strcmp(argv[1], one.name) != 0) continue;
      std::printf("%s\n", one.name);
      one.run(argc > 1);
      EXPECT(cudaDeviceSynchronize() == cudaSuccess);
    }
  }
}
