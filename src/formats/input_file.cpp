// Reading files as bytes and as UTF-8 text.
#include "formats/input_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "swarmfit/error.hpp"

namespace swarmfit::formats {
namespace {

void require_open(const std::filesystem::path& file, bool is_open) {
  if (is_open && !std::filesystem::is_directory(file)) return;
  const std::string reason = is_open ? "it is a folder" : std::generic_category().message(errno);
  throw InputError(fmt::format("cannot read {}: {}", file.string(), reason));
}

}  // namespace

std::ifstream open_input(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  require_open(file, stream.is_open());
  return stream;
}

RandomAccessFile::RandomAccessFile(const std::filesystem::path& file)
    : name_(file.string()), stream_(std::fopen(file.c_str(), "rbe"), [](std::FILE* stream) {
        return std::fclose(stream);
      }) {
  require_open(file, stream_ != nullptr);
}

std::size_t RandomAccessFile::size() const { return lseek(fileno(stream_.get()), 0, SEEK_END); }

std::size_t RandomAccessFile::read(std::size_t place, std::span<char> into) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t count = pread(fileno(stream_.get()), &into[done], into.size() - done,
                                static_cast<off_t>(place + done));
    if (count < 0) throw MachineError(fmt::format("reading {} failed", name_));
    if (count == 0) break;
    done += count;
  }
  return done;
}

std::size_t read_bytes(std::istream& stream, std::span<char> into, std::string_view name) {
  stream.read(into.data(), static_cast<std::streamsize>(into.size()));
  if (stream.bad()) throw MachineError(fmt::format("reading {} failed", name));
  return static_cast<std::size_t>(stream.gcount());
}

std::string_view text_of(std::string_view bytes, std::string_view name) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::size_t kBytesChecked = 512;
  if (bytes.substr(0, kBytesChecked).find('\0') != std::string_view::npos) {
    throw InputError(fmt::format(
        "{}: this is UTF-16 or a binary file; save it as UTF-8 text, or for a fit's table "
        "set fit.encoding",
        name));
  }
  while (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  return bytes;
}

std::string read_whole_text(const std::filesystem::path& file, std::size_t most_mebibytes) {
  std::ifstream stream = open_input(file);
  const std::string name = file.string();
  std::string bytes;
  std::string piece(std::size_t{1} << 16, '\0');
  while (const std::size_t count = read_bytes(stream, piece, name)) {
    if (bytes.size() + count > most_mebibytes << 20) {
      throw InputError(
          fmt::format("{}: the file is larger than the limit of {} MiB", name, most_mebibytes));
    }
    bytes.append(piece, 0, count);
  }
  bytes.erase(0, bytes.size() - text_of(bytes, name).size());
  return bytes;
}

}  // namespace swarmfit::formats
