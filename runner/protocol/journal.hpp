// What the injected library tells the runner. It is a table of counters in a file that every process maps, so its size
// is fixed however long the program runs, and a crash loses nothing.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace shakedown {

struct JournalEntry {
  enum class Kind : char {
    attached = 'a',
    error = 'e',      // detail
    changed = 'c',    // subject: the answer; detail: from what to what
    refused = 'r',    // subject: what the board lacks; call; detail: the portable alternative
    postponed = 'p',  // the same, for a call that the board accepts, only to fail a later one
    no_code = 'n',    // subject: the file; detail: the code that it has
    used = 'u',       // subject: a capability; call
    unguarded = 'g',  // the system refused to close managed memory to the CPU
    context = 'x',    // counts the processes that made one
    called = 'k',     // call
    queued = 'q',     // call: a launch or a copy
    reached = 'h',    // counts the calls of the kind that an injected error is aimed at
    injected = 'i',
    overflow = 'o',
  };

  Kind kind = Kind::attached;
  std::string subject = {};
  std::string call = {};
  std::string detail = {};
  std::uint64_t count = 0;
};

using JournalEntries = std::vector<JournalEntry>;

void create_journal(const std::string& path);  // throws std::system_error
JournalEntries read_journal(const std::string& path);
JournalEntries entries_of(const JournalEntries& entries, JournalEntry::Kind kind);

class Journal {
 public:
  // Without the file, as in a process that outlives the runner, it counts for itself alone.
  explicit Journal(std::string path);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  // An entry that has its place already. Adding to it takes no lock and allocates nothing, so a signal handler may.
  class Counter {
   public:
    explicit Counter(std::uint64_t* count) : count_(count) {}
    // Returns how often all processes have now added this entry.
    std::uint64_t add() const { return __atomic_add_fetch(count_, 1, __ATOMIC_RELAXED); }

   private:
    std::uint64_t* count_;
  };

  Counter prepare(const JournalEntry& entry);  // the runner sees it only once something is added
  std::uint64_t add(const JournalEntry& entry) { return prepare(entry).add(); }

  struct Slot;

 private:
  Slot* claim(const std::string& text);

  std::string path_;
  Slot* slots_;
  std::mutex mutex_;
  std::map<std::string, Slot*> known_;
};

}  // namespace shakedown
