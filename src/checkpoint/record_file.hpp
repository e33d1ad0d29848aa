// A file that is read and changed in place, and the records that a checkpoint consists of.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace swarmfit::checkpoint {

// XXH3, which is the same in every release.
std::uint64_t checksum(std::string_view bytes, std::uint64_t seed);

template <class T>
std::uint64_t checksum_of(const std::vector<T>& values, std::uint64_t seed) {
  return checksum({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}, seed);
}

// Before its bytes, a record has their count, and their checksum seeded with its place.
inline constexpr std::uint64_t kRecordHeadSize = 16;
std::string record_head(std::string_view bytes, std::uint64_t place);
inline std::uint64_t record_size(std::string_view bytes) { return kRecordHeadSize + bytes.size(); }

// Keeps this process's other threads off a name, which a RecordFile's lock cannot do.
class Claim {
 public:
  // Throws InputError if one of them has it.
  explicit Claim(const std::filesystem::path& path);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

 private:
  std::filesystem::path name_;
};

class RecordFile {
 public:
  // Locks it. Throws InputError if it cannot be opened, or another process has it.
  explicit RecordFile(std::filesystem::path path);

  // The rest throw MachineError.
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] std::string read(std::uint64_t place, std::uint64_t count) const;
  // Moves `place` past the record. Nothing if that is damaged, or runs past `end`.
  std::optional<std::string> read_record(std::uint64_t& place, std::uint64_t end) const;

  void write(std::uint64_t place, std::string_view bytes) const;
  void truncate(std::uint64_t size) const;
  void sync() const;

 private:
  [[nodiscard]] int descriptor() const { return fileno(stream_.get()); }
  void require(bool has_succeeded, std::string_view action) const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
};

}  // namespace swarmfit::checkpoint
