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

  // These throw MachineError. The last two return where the text now is.
  void write(std::string_view text);
  void sync();  // for a file that must outlast a power cut
  std::filesystem::path commit();
  std::filesystem::path commit_partial();  // as NAME.partial.EXT, leaving NAME.EXT as it was

 private:
  void open_temporary();
  std::filesystem::path commit_as(const std::filesystem::path& name);

  std::filesystem::path path_;
  std::filesystem::path temporary_;  // empty when writing in place, and once committed
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, nullptr};
};

}  // namespace swarmfit::formats
