// Opens and reads input files, with messages that name the file and the cause.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <istream>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace swarmfit::formats {

inline constexpr std::string_view kStandardInput = "-";  // as the name of a file

// Throws InputError with the system's reason.
std::ifstream open_input(const std::filesystem::path& file);

// Fills `into` unless the stream ends first, and returns the count. Throws MachineError.
std::size_t read_bytes(std::istream& stream, std::span<char> into, std::string_view name);

// A file that threads read side by side, each at its own place.
class RandomAccessFile {
 public:
  // Throws InputError with the system's reason.
  explicit RandomAccessFile(const std::filesystem::path& file);

  [[nodiscard]] std::size_t size() const;
  // Like `read_bytes`, from that byte on.
  [[nodiscard]] std::size_t read(std::size_t place, std::span<char> into) const;

 private:
  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
};

// The start of a text file without its byte order mark. Throws InputError if it is not text.
std::string_view text_of(std::string_view bytes, std::string_view name);

// All of a text file, without its byte order mark. Throws InputError if it is over the limit.
std::string read_whole_text(const std::filesystem::path& file, std::size_t most_mebibytes);

}  // namespace swarmfit::formats
