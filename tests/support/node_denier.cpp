// In LD_PRELOAD, this makes open() of a path that holds $DENIED_NODE fail with $DENIED_ERRNO, even for root.
#include <linux/fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

extern "C" int open(const char* path, int flags, unsigned mode) {
  if (std::strstr(path, std::getenv("DENIED_NODE")) == nullptr) return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
  errno = std::strtol(std::getenv("DENIED_ERRNO"), nullptr, 10);
  return -1;
}
