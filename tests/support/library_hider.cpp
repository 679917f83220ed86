// In LD_AUDIT, this makes the loader miss the library whose name begins with $HIDDEN_LIBRARY.
// So a machine that has a driver can play one that has none.
#include <link.h>

#include <cstdlib>
#include <cstring>

extern "C" {

unsigned la_version(unsigned version) { return version; }

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned flag) {
  const char* hidden = std::getenv("HIDDEN_LIBRARY");
  const char* file_name = hidden == nullptr ? nullptr : std::strstr(name, hidden);
  if (file_name == nullptr) return const_cast<char*>(name);
  // A path becomes a bare name, which starts a search, in which every place comes up empty.
  return const_cast<char*>(flag == LA_SER_ORIG ? file_name : "/nonexistent/library");
}

}  // extern "C"
