// Atomic output, through a locked temporary file and a rename.
#include "formats/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <functional>
#include <system_error>
#include <utility>

#include "swarmfit/error.hpp"

namespace swarmfit::formats {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

std::string cannot_write(const fs::path& path, const std::string& cause = last_error()) {
  return fmt::format("cannot write {}: {}", path == "-" ? "to stdout" : path.string(), cause);
}

fs::path partial_name(fs::path path) {
  return path.replace_extension(".partial" + path.extension().string());
}

// Writing through a link must not replace the link.
fs::path follow_links(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : target;
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored) || follow_links(a) == follow_links(b);
}

void check_target(const fs::path& path, const std::vector<fs::path>& inputs) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) throw InputError(cannot_write(path, error.message()));
  if (fs::is_directory(status) || !path.has_filename()) {
    throw InputError(cannot_write(path, "it is a folder"));
  }
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) throw InputError(cannot_write(path));
  if (fs::is_other(status)) return;
  for (const fs::path& input : inputs) {
    if (same_file(path, input) || same_file(partial_name(path), input)) {
      throw InputError(cannot_write(path, "it would replace the input " + input.string()));
    }
  }
}

bool has_name(int descriptor, const fs::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && lstat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

// A writer locks its temporary file, so one that can be locked here was abandoned.
void remove_if_abandoned(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && has_name(descriptor, path)) unlink(path.c_str());
  close(descriptor);
}

int close_file(std::FILE* stream) { return std::fclose(stream); }
int flush_only(std::FILE* stream) { return std::fflush(stream); }

}  // namespace

bool OutputFile::is_stream(const fs::path& path) {
  std::error_code ignored;
  // /dev/stdout and its like lead to a regular file when the shell has redirected them.
  const fs::path folder = path.parent_path();
  const bool names_a_descriptor =
      folder == "/dev" || folder == "/dev/fd" || folder == "/proc/self/fd";
  return path == "-" || fs::is_other(path, ignored) ||
         (names_a_descriptor && fs::is_symlink(path, ignored));
}

OutputFile::OutputFile(fs::path path, const std::vector<fs::path>& inputs)
    : path_(std::move(path)) {
  if (path_ == "-") {
    stream_ = {stdout, flush_only};
    return;
  }
  check_target(path_, inputs);
  if (is_stream(path_)) {
    stream_ = {std::fopen(path_.c_str(), "ab"), close_file};
  } else {
    open_temporary();
  }
  if (!stream_ && (errno == ENOSPC || errno == EDQUOT)) throw MachineError(cannot_write(path_));
  if (!stream_) throw InputError(cannot_write(path_));

  // A private file stays private when it is replaced.
  std::error_code ignored;
  if (!temporary_.empty() && fs::exists(path_, ignored)) {
    fs::permissions(temporary_, fs::status(path_, ignored).permissions(), ignored);
  }
}

void OutputFile::open_temporary() {
  const fs::path target = follow_links(path_);
  for (std::size_t number = std::hash<std::string>()(target.filename());; ++number) {
    temporary_ = target.parent_path() / fmt::format(".swarmfit-{:x}.tmp", number);
    remove_if_abandoned(temporary_);
    stream_ = {std::fopen(temporary_.c_str(), "wbxe"), close_file};
    if (!stream_ && errno != EEXIST) return;
    if (!stream_) continue;
    // Another run may have removed the file before it was locked. If so, try again.
    flock(fileno(stream_.get()), LOCK_EX);
    if (has_name(fileno(stream_.get()), temporary_)) return;
  }
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.begin(), 1, text.size(), stream_.get()) != text.size()) {
    throw MachineError(cannot_write(path_));
  }
}

void OutputFile::flush() {
  if (std::fflush(stream_.get()) != 0) throw MachineError(cannot_write(path_));
}

void OutputFile::sync() {
  flush();
  if (fdatasync(fileno(stream_.get())) != 0) throw MachineError(cannot_write(path_));
}

fs::path OutputFile::commit(bool is_partial) {
  fs::path name = is_partial && !temporary_.empty() ? partial_name(path_) : path_;
  // The lock must last until the file has its name.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock(
      temporary_.empty() ? nullptr : fdopen(dup(fileno(stream_.get())), "wb"), close_file);
  // A full disk may show only when the last buffer goes out.
  if (stream_.get_deleter()(stream_.release()) != 0) throw MachineError(cannot_write(name));
  if (temporary_.empty()) return name;
  std::error_code error;
  fs::rename(temporary_, follow_links(name), error);
  if (error) throw MachineError(cannot_write(name, error.message()));
  temporary_.clear();
  return name;
}

}  // namespace swarmfit::formats
