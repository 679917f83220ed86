#include "inject/answer_changer.hpp"

#include <shakedown/size_text.hpp>
#include <shakedown/text.hpp>

#include "board/limits.hpp"
#include "inject/loaded_code.hpp"

namespace shakedown::inject {

void change_answers(Dispatcher& dispatcher, const DeviceFacts& board, Journal& journal) {
  const auto record = [&journal](std::string_view subject, const auto& told, const auto& real) {
    journal.add({JournalEntry::Kind::changed, std::string(subject), "", format("{}, not {}", told, real)});
  };

  dispatcher.after_success<QueryAttribute>([&board, record](const QueryAttribute& query) {
    const int told = answer_as(board, query.attribute, *query.answer);
    if (told == *query.answer || called_by_nvidia_library()) return;  // such a library picks kernels for the real GPU
    record(name_of(query.attribute), told, *query.answer);
    *query.answer = told;
  });

  dispatcher.after_success<QueryMemory>([&board, record](const QueryMemory& query) {
    if (query.total == nullptr) return;
    const std::uint64_t told = memory_as(board, *query.total);
    if (told != *query.total) record("memory", size_text(told), size_text(*query.total));
    *query.total = told;
  });

  if (!lacks(board, Capability::peer_access)) return;
  dispatcher.after_success<QueryPeerAccess>([record](const QueryPeerAccess& query) {
    if (*query.answer != 0) record(row_of(Capability::peer_access).name, 0, *query.answer);
    *query.answer = 0;
  });
}

}  // namespace shakedown::inject
