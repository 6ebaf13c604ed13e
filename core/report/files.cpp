#include "core/report/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "logic/source.hpp"

namespace hector {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_file(const fs::path& path, std::string_view content, int flags) {
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
  if (file < 0) return last_error();
  std::error_code error;
  while (!content.empty() && !error) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written >= 0) {
      content.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      error = last_error();
    }
  }
  if (!error && (flags & O_CREAT) != 0 && fsync(file) != 0) error = last_error();
  if (close(file) != 0 && !error) error = last_error();
  return error;
}

std::error_code replace_file(const fs::path& path, std::string_view content) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) return write_file(path, content, 0);

  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);
  if (error) return error;
  const fs::path temporary = target.parent_path() / fmt::format(".hector-{}.tmp", gettid());
  fs::remove(temporary, ignored);
  error = write_file(temporary, content, O_CREAT | O_EXCL);
  if (!error && fs::exists(status)) fs::permissions(temporary, status.permissions(), error);
  if (!error) fs::rename(temporary, target, error);
  if (error) fs::remove(temporary, ignored);
  return error;
}

}  // namespace

void write_atomically(const std::filesystem::path& path, std::string_view content) {
  if (const std::error_code error = replace_file(path, content)) {
    throw InputError(path, "cannot write the file: " + error.message());
  }
}

}  // namespace hector
