#include "protocol/journal.hpp"

#include <sys/file.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>

#include <shakedown/text.hpp>

#include "support/descriptor.hpp"

namespace shakedown {

struct Journal::Slot {
  std::uint64_t count;
  std::array<char, 1016> text;  // the kind, then the three fields, with a separator between them
};

namespace {

constexpr std::size_t slot_count = 1024;
constexpr std::size_t file_size = slot_count * sizeof(Journal::Slot);
constexpr char separator = '\x1f';

std::string field(const std::string& text, std::size_t limit) {
  std::string kept = text.substr(0, limit);
  std::replace_if(kept.begin(), kept.end(), [](char c) { return c == separator || c == '\0'; }, '?');
  return kept;
}

std::string encode(const JournalEntry& entry) {
  return static_cast<char>(entry.kind) + field(entry.subject, 300) + separator + field(entry.call, 200) + separator +
         field(entry.detail, 500);
}

Journal::Slot* map_slots(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  const bool whole = file.get() >= 0 && lseek(file.get(), 0, SEEK_END) == file_size;
  void* slots = whole ? mmap(nullptr, file_size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0) : MAP_FAILED;
  if (slots == MAP_FAILED) slots = mmap(nullptr, file_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (slots == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "can't map the journal");
  return static_cast<Journal::Slot*>(slots);
}

}  // namespace

void create_journal(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  // Real blocks, because on a full disk a write through the mapping would kill the program.
  const int error = file.get() < 0 ? errno : posix_fallocate(file.get(), 0, file_size);
  if (error != 0) throw std::system_error(error, std::generic_category(), "can't make " + path);
}

JournalEntries read_journal(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  JournalEntries entries;
  Journal::Slot slot{};
  for (std::size_t i = 0; i < slot_count && read(file.get(), &slot, sizeof slot) == sizeof slot; ++i) {
    if (slot.text[0] == '\0') break;
    slot.text.back() = '\0';
    const std::vector<std::string> fields = split(&slot.text[1], separator);
    if (fields.size() != 3 || slot.count == 0) continue;
    entries.push_back({static_cast<JournalEntry::Kind>(slot.text[0]), fields[0], fields[1], fields[2], slot.count});
  }
  return entries;
}

JournalEntries entries_of(const JournalEntries& entries, JournalEntry::Kind kind) {
  JournalEntries chosen;
  std::copy_if(entries.begin(), entries.end(), std::back_inserter(chosen),
               [&](const JournalEntry& entry) { return entry.kind == kind; });
  return chosen;
}

Journal::Journal(std::string path) : path_(std::move(path)), slots_(map_slots(path_)) {}
Journal::~Journal() { munmap(slots_, file_size); }

Journal::Counter Journal::prepare(const JournalEntry& entry) {
  const std::string text = encode(entry);
  const std::lock_guard lock(mutex_);
  const auto found = known_.find(text);
  Slot* slot = found != known_.end() ? found->second : claim(text);
  return Counter(&slot->count);
}

Journal::Slot* Journal::claim(const std::string& text) {
  const Descriptor file(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  while (flock(file.get(), LOCK_EX) != 0 && errno == EINTR) {
  }
  Slot* const last = slots_ + slot_count - 1;
  Slot* slot =
      std::find_if(slots_, last, [&](const Slot& other) { return other.text[0] == '\0' || text == other.text.data(); });
  if (slot != last) known_[text] = slot;
  const std::string stored = slot != last ? text : encode({JournalEntry::Kind::overflow});
  std::memcpy(slot->text.data(), stored.c_str(), stored.size() + 1);
  flock(file.get(), LOCK_UN);  // closing is not enough if another thread has just forked
  return slot;
}

}  // namespace shakedown
