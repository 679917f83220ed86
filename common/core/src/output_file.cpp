#include <shakedown/output_file.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <system_error>

#include <shakedown/result.hpp>

namespace shakedown {
namespace {

namespace fs = std::filesystem;

// The link's target is what gets replaced, so that the link stays a link.
fs::path follow_links(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && fs::is_symlink(path, error); ++hops) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

// In the same folder, since rename is atomic only within a file system.
fs::path draft_beside(const fs::path& path) {
  return path.parent_path() / (".shakedown-" + std::to_string(getpid()) + ".tmp");
}

int create(const fs::path& draft) {
  unlink(draft.c_str());  // left by a killed process that had our number
  return open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

bool is_standard_output(const struct stat& file) {
  struct stat out{};
  return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file.st_dev && out.st_ino == file.st_ino;
}

int take_standard_output() {
  std::fflush(stdout);
  const int taken = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return taken;
}

void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : path_(path) {
  const auto refuse = [&] { return UsageError("can't write '" + path + "': " + std::strerror(errno)); };
  if (path.empty()) throw UsageError("the name of an output file is empty");
  struct stat file{};
  const bool exists = stat(path.c_str(), &file) == 0;
  if (!exists && errno != ENOENT) throw refuse();

  const bool names_standard_output = path == "-" || (exists && !S_ISCHR(file.st_mode) && is_standard_output(file));
  if (names_standard_output || (exists && !S_ISREG(file.st_mode))) {
    stream_ = names_standard_output ? take_standard_output() : open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (stream_ < 0) throw refuse();
    return;
  }

  if (exists && access(path.c_str(), W_OK) != 0) throw refuse();
  path_ = follow_links(fs::absolute(path));
  const fs::path draft = draft_beside(path_);
  const int trial = create(draft);
  if (trial < 0) throw refuse();
  close(trial);
  unlink(draft.c_str());
}

OutputFile::~OutputFile() {
  if (stream_ >= 0) close(stream_);
}

void OutputFile::write(std::string_view content) const {
  const auto failure = [&](int error) {
    return std::system_error(error, std::generic_category(), "can't write '" + path_.string() + "'");
  };
  if (!replaceable()) {
    if (!write_all(stream_, content)) throw failure(errno);
    return;
  }

  const fs::path draft = draft_beside(path_);
  const int descriptor = create(draft);
  if (descriptor < 0) throw failure(errno);
  if (struct stat old{}; stat(path_.c_str(), &old) == 0) fchmod(descriptor, old.st_mode & 0777);
  const bool saved =
      write_all(descriptor, content) && fsync(descriptor) == 0 && rename(draft.c_str(), path_.c_str()) == 0;
  const int error = errno;
  close(descriptor);
  if (!saved) {
    unlink(draft.c_str());
    throw failure(error);
  }
  sync_folder(path_.parent_path());
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace shakedown
