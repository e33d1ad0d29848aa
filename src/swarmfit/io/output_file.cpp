#include "swarmfit/io/output_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "swarmfit/core/error.hpp"

namespace swarmfit {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

std::string cannot_write(const fs::path& path, std::string_view cause) {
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
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) {
    throw InputError(cannot_write(path, last_error()));
  }
  if (fs::is_other(status)) return;
  for (const fs::path& input : inputs) {
    if (same_file(path, input) || same_file(partial_name(path), input)) {
      throw InputError(
          cannot_write(path, fmt::format("it would replace the input {}", input.string())));
    }
  }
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
    const std::string name = fmt::format(".swarmfit-{:08x}.tmp", std::random_device()());
    temporary_ = follow_links(path_).replace_filename(name);
    stream_ = {std::fopen(temporary_.c_str(), "wbx"), close_file};
  }
  if (!stream_) throw InputError(cannot_write(path_, last_error()));

  // A private file stays private when it is replaced.
  std::error_code ignored;
  if (!temporary_.empty() && fs::exists(path_, ignored)) {
    fs::permissions(temporary_, fs::status(path_, ignored).permissions(), ignored);
  }
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.begin(), 1, text.size(), stream_.get()) != text.size()) {
    throw MachineError(cannot_write(path_, last_error()));
  }
}

fs::path OutputFile::commit() { return commit_as(path_); }

fs::path OutputFile::commit_partial() {
  return commit_as(temporary_.empty() ? path_ : partial_name(path_));
}

fs::path OutputFile::commit_as(const fs::path& name) {
  // A full disk may show only when the last buffer goes out.
  if (stream_.get_deleter()(stream_.release()) != 0) {
    throw MachineError(cannot_write(name, last_error()));
  }
  if (temporary_.empty()) return name;
  std::error_code error;
  fs::rename(temporary_, follow_links(name), error);
  if (error) throw MachineError(cannot_write(name, error.message()));
  temporary_.clear();
  return name;
}

}  // namespace swarmfit
