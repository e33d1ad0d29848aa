#include "checkpoint/record_file.hpp"

#include <fmt/format.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

#include "swarmfit/error.hpp"

namespace swarmfit::checkpoint {
namespace {

std::mutex claims_mutex;
std::set<std::filesystem::path> claims;

[[noreturn]] void refuse_as_used(const std::filesystem::path& path) {
  throw InputError(path.string() + ": another run is using this checkpoint");
}

}  // namespace

std::uint64_t checksum(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.begin(), bytes.size(), seed);
}

std::string record_head(std::string_view bytes, std::uint64_t place) {
  const std::array<std::uint64_t, 2> head{bytes.size(), checksum(bytes, place)};
  return {reinterpret_cast<const char*>(head.data()), kRecordHeadSize};
}

Claim::Claim(const std::filesystem::path& path) {
  std::error_code unreadable;  // opening the file will say so
  name_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreadable);
  const std::scoped_lock lock(claims_mutex);
  if (!claims.insert(name_).second) refuse_as_used(path);
}

Claim::~Claim() {
  const std::scoped_lock lock(claims_mutex);
  claims.erase(name_);
}

RecordFile::RecordFile(std::filesystem::path path)
    : path_(std::move(path)), stream_(std::fopen(path_.c_str(), "r+be"), [](std::FILE* file) {
        return std::fclose(file);
      }) {
  if (!stream_) {
    throw InputError(
        fmt::format("cannot open {}: {}", path_.string(), std::generic_category().message(errno)));
  }
  // Unlike flock, this kind is not inherited by a pool's workers, which may outlive their parent.
  if (lockf(descriptor(), F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN)) {
    refuse_as_used(path_);
  }
}

void RecordFile::require(bool has_succeeded, std::string_view action) const {
  if (has_succeeded) return;
  throw MachineError(fmt::format("cannot {} {}: {}", action, path_.string(),
                                 std::generic_category().message(errno)));
}

std::uint64_t RecordFile::size() const {
  const off_t end = lseek(descriptor(), 0, SEEK_END);
  require(end >= 0, "read");
  return end;
}

std::string RecordFile::read(std::uint64_t place, std::uint64_t count) const {
  std::string bytes(count, '\0');
  for (std::uint64_t done = 0; done < count;) {
    errno = EIO;  // for a file that has shrunk
    const ssize_t more =
        pread(descriptor(), &bytes[done], count - done, static_cast<off_t>(place + done));
    require(more > 0, "read");
    done += more;
  }
  return bytes;
}

std::optional<std::string> RecordFile::read_record(std::uint64_t& place, std::uint64_t end) const {
  if (place + kRecordHeadSize > end) return std::nullopt;
  const std::string head = read(place, kRecordHeadSize);
  std::uint64_t count = 0;
  std::memcpy(&count, head.data(), sizeof(count));
  if (count > end - place - kRecordHeadSize) return std::nullopt;
  std::string bytes = read(place + kRecordHeadSize, count);
  if (head != record_head(bytes, place)) return std::nullopt;
  place += record_size(bytes);
  return bytes;
}

void RecordFile::write(std::uint64_t place, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t done =
        pwrite(descriptor(), bytes.begin(), bytes.size(), static_cast<off_t>(place));
    require(done > 0, "write");
    bytes.remove_prefix(done);
    place += done;
  }
}

void RecordFile::truncate(std::uint64_t size) const {
  require(ftruncate(descriptor(), static_cast<off_t>(size)) == 0, "write");
}

void RecordFile::sync() const { require(fdatasync(descriptor()) == 0, "write"); }

}  // namespace swarmfit::checkpoint
