#include <sys/wait.h>
#include <unistd.h>

#include "disk_cache.hpp"
#include "random_text.hpp"
#include "sandbox.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

struct ProgramCache : Sandbox {
  std::uintmax_t bytes_on_disk() const {
    std::uintmax_t total = 0;
    for (const auto& file : fs::directory_iterator(path("cache"))) total += file.file_size();
    return total;
  }

  DiskCache cache{path("cache"), 4096};
};

TEST_F(ProgramCache, ReturnsWhatWasStoredAndStaysWithinItsLimit) {
  std::mt19937 random(10);
  for (int i = 0; i < 300; ++i) {
    const std::string key = random_text(random, false);
    const std::string value = random_text(random, false);
    ASSERT_TRUE(cache.store(key, value));
    EXPECT_EQ(cache.find(key), value);
    EXPECT_LE(bytes_on_disk(), 4096U);
  }
}

TEST_F(ProgramCache, MissesAnEntryThatIsCutOrChangedAnywhere) {
  cache.store("key", "machine code");
  const std::string file = cache.file_for("key");
  const std::string whole = read(file);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    write(file, whole.substr(0, i));
    EXPECT_FALSE(cache.find("key")) << "cut at " << i;
    write(file, whole.substr(0, i) + static_cast<char>(whole[i] ^ 1) + whole.substr(i + 1));
    EXPECT_FALSE(cache.find("key")) << "changed at " << i;
  }
  write(cache.file_for("kez"), whole);
  EXPECT_FALSE(cache.find("kez")) << "another key's entry";
}

TEST_F(ProgramCache, EvictsWhatWasUsedLongestAgoAndOnlyItsOwnFiles) {
  write("cache/notes.txt", "mine");
  write("cache/0123.program-abcdef", "a dead writer's draft");
  for (const char* old : {"cache/notes.txt", "cache/0123.program-abcdef"}) {
    fs::last_write_time(path(old), fs::file_time_type::clock::now() - std::chrono::hours(1));
  }
  const std::string third(1300, 'x');
  for (const char* key : {"a", "b", "c"}) cache.store(key, third);
  cache.find("a");
  cache.store("d", third);
  EXPECT_FALSE(cache.find("b"));
  EXPECT_TRUE(cache.find("a") && cache.find("c") && cache.find("d"));
  EXPECT_TRUE(exists("cache/notes.txt"));
  EXPECT_FALSE(exists("cache/0123.program-abcdef"));
}

TEST_F(ProgramCache, SaysWhenItCannotStore) {
  EXPECT_FALSE(cache.store("key", std::string(4096, 'x')));
  write("file", "");
  EXPECT_FALSE(DiskCache(path("file/cache"), 4096).store("key", "value"));
}

TEST_F(ProgramCache, NeverShowsHalfAnEntryWhileTwoProcessesFillIt) {
  const DiskCache large(path("cache"), 1 << 20);
  const std::string ours(100'000, 'a');
  const std::string theirs(50'000, 'b');
  const auto fill = [&](const std::string& value) {
    int faults = 0;
    for (int i = 0; i < 400; ++i) {
      const bool stored = large.store("key", value);
      const std::optional<std::string> found = large.find("key");
      if (!stored || (found != ours && found != theirs)) ++faults;
    }
    return faults;
  };
  const pid_t other = fork();
  if (other == 0) _exit(fill(theirs) == 0 ? 0 : 1);
  EXPECT_EQ(fill(ours), 0);
  EXPECT_EQ(finish(other).code, 0);
}

}  // namespace
}  // namespace shakedown
