// Writes a file so that it appears complete or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

namespace swarmfit::formats {

// Until it is committed, the text goes to a temporary file in the same folder. If a killed run
// leaves that behind, the next run with the same output removes it. Devices, pipes and `-` (stdout)
// are written in place.
class OutputFile {
 public:
  // Throws InputError if `path` cannot be written or is one of `inputs`.
  OutputFile(std::filesystem::path path, const std::vector<std::filesystem::path>& inputs);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // Whether `path` would be written in place.
  static bool is_stream(const std::filesystem::path& path);

  // Where the text is until it is committed. Empty for a stream.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  // These throw MachineError.
  void write(std::string_view text);
  void flush();
  void sync();  // for a file that must outlast a power cut
  // Returns where the text now is. A partial one goes to NAME.partial.EXT, and leaves NAME.EXT as
  // it was.
  std::filesystem::path commit(bool is_partial = false);

 private:
  void open_temporary();

  std::filesystem::path path_;
  std::filesystem::path temporary_;  // empty when writing in place, and once committed
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, nullptr};
};

}  // namespace swarmfit::formats
