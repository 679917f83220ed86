#include "inject/image_checker.hpp"

#include <shakedown/text.hpp>

#include "board/kernel_images.hpp"
#include "inject/loaded_code.hpp"

namespace shakedown::inject {

void check_kernel_images(Dispatcher& dispatcher, const DeviceFacts& board, Journal& journal) {
  dispatcher.after_success<LoadCode>([&board, &journal](const LoadCode& load) {
    const std::vector<KernelImage> images = kernel_images(load.image);
    if (can_load_any(board, images)) return;

    refresh_loaded_files();
    const LoadedFile* file = file_at(reinterpret_cast<std::uintptr_t>(load.image));
    if ((file != nullptr && file->role == Role::nvidia_library) || called_by_nvidia_library()) return;
    std::vector<std::string> names;
    for (const KernelImage& image : images) {
      if (!contains(names, image.name())) names.push_back(image.name());
    }
    journal.add({JournalEntry::Kind::no_code, file != nullptr ? file->path : "code in memory", "", join(names, ", ")});
  });
}

}  // namespace shakedown::inject
