#include "checkpoint/checkpoint_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <utility>

#include "formats/output_file.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::checkpoint {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8);

constexpr std::array<char, 16> kMagic{"swarmfit state\n"};
constexpr std::uint32_t kVersion = 2;

}  // namespace

CheckpointFile::CheckpointFile(std::filesystem::path path, bool resume)
    : path_(std::move(path)), claim_(path_) {
  if (formats::OutputFile::is_stream(path_)) refuse("a checkpoint must be a file");
  std::error_code unreadable;  // making the file will say so
  if (!std::filesystem::exists(path_, unreadable)) return;
  file_.emplace(path_);
  verify();
  next_piece_ = sizeof(Header);
  std::string identity = read_verified(next_piece_);
  if (resume) {
    identity_ = std::move(identity);
    earlier_seconds_ = header_.seconds;
    earlier_pieces_end_ = header_.pieces_end;
  } else if (header_.is_finished == 0 && header_.end > next_piece_) {
    refuse("this checkpoint holds unfinished work; resume it, or delete it to start afresh");
  }
}

void CheckpointFile::refuse(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", path_.string(), cause));
}

void CheckpointFile::verify() {
  constexpr std::string_view kAdvice = "; delete it to start afresh";
  RecordFile& file = file_.value();
  const std::uint64_t size = file.size();
  const std::string start = file.read(0, std::min<std::uint64_t>(size, sizeof(Header)));
  std::memcpy(&header_, start.data(), start.size());
  if (header_.magic != kMagic) refuse("this is not a swarmfit checkpoint, or its start is damaged");
  if (header_.version > kVersion) {
    refuse(
        fmt::format("this checkpoint is damaged or from a later release: its format is {}, and "
                    "this release reads up to {}",
                    header_.version, kVersion));
  }
  if (start != sealed(header_))
    refuse(fmt::format("the checkpoint's header is damaged{}", kAdvice));
  if (size < header_.end || size > header_.longest) {
    refuse(fmt::format("the checkpoint is damaged: it has {} bytes, and should have {}{}", size,
                       header_.end, kAdvice));
  }
  std::uint64_t place = sizeof(Header);
  do {
    if (file.read_record(place, header_.end)) continue;
    refuse(fmt::format("the checkpoint is damaged: the checksum of the record at byte {} fails{}",
                       place, kAdvice));
  } while (place < header_.end);
}

std::string CheckpointFile::read_verified(std::uint64_t& place) const {
  std::optional<std::string> bytes = file_.value().read_record(place, header_.end);
  if (!bytes) throw MachineError(path_.string() + ": the checkpoint changed while it was read");
  return *std::move(bytes);
}

CheckpointFile::Header CheckpointFile::header_for(std::uint64_t pieces_end,
                                                  std::uint64_t end) const {
  const double seconds = earlier_seconds_ + watch_.milliseconds() / 1e3;
  return {kMagic, kVersion, 0, pieces_end, end, end, seconds, 0};
}

std::string CheckpointFile::sealed(Header header) {
  static_assert(sizeof(Header) == 64);
  const auto* bytes = reinterpret_cast<const char*>(&header);
  header.checksum = checksum({bytes, offsetof(Header, checksum)}, 0);
  return {bytes, sizeof(Header)};
}

void CheckpointFile::begin(const std::string& identity,
                           const std::vector<std::filesystem::path>& inputs) {
  watch_ = {};
  if (identity_) return;
  header_.pieces_end = sizeof(Header);
  const std::uint64_t end = sizeof(Header) + record_size(identity);
  rewrite({identity}, header_for(end, end), inputs);
}

void CheckpointFile::finish() {
  header_.is_finished = 1;
  file_.value().write(0, sealed(header_));
}

// The new file takes the place of the old one only once it is whole.
void CheckpointFile::upgrade(const Conversion& of_piece, const Conversion& of_snapshot) {
  if (header_.version == kVersion) return;
  const std::uint64_t first_piece = next_piece_;
  while (std::optional<std::string> bytes = next_piece()) add_piece(of_piece(*std::move(bytes)));
  std::string old = snapshot();
  // As far as the save knows, the file has no pieces yet, and a snapshot to replace.
  header_.pieces_end = next_piece_ = first_piece;
  header_.end = 0;
  save([&] { return old.empty() ? old : of_snapshot(std::move(old)); });
  earlier_pieces_end_ = header_.pieces_end;
}

std::optional<std::string> CheckpointFile::next_piece() {
  if (next_piece_ >= earlier_pieces_end_) return std::nullopt;
  return read_verified(next_piece_);
}

std::string CheckpointFile::snapshot() {
  std::uint64_t place = header_.pieces_end;
  return place < header_.end ? read_verified(place) : "";
}

void CheckpointFile::add_piece(std::string bytes) {
  new_bytes_ += record_size(bytes);
  new_pieces_.push_back(std::move(bytes));
}

// Early saves come sooner. A save of work in flight makes the next one copy all the pieces, so it
// waits longer, for a batch's piece to end first.
bool CheckpointFile::is_due(bool has_snapshot) const {
  constexpr std::size_t kMostUnsavedBytes = std::size_t{32} << 20U;
  constexpr double kLongestMs = 4000;
  constexpr double kCheapBytesPerMs = 2e4;
  const double now = watch_.milliseconds();
  double wait_ms = std::clamp(now / 2, 50.0, kLongestMs);
  if (has_snapshot) {
    wait_ms =
        std::clamp(static_cast<double>(header_.pieces_end) / kCheapBytesPerMs, wait_ms, kLongestMs);
  } else if (new_bytes_ > kMostUnsavedBytes) {
    return true;
  } else {
    wait_ms /= 2;
  }
  return now - saved_at_ms_ >= std::max(wait_ms, 10 * save_cost_ms_);
}

void CheckpointFile::save(const std::function<std::string()>& take_snapshot) {
  const double start_ms = watch_.milliseconds();
  std::vector<std::string> records = std::exchange(new_pieces_, {});
  const std::uint64_t pieces_end = header_.pieces_end + std::exchange(new_bytes_, 0);
  std::uint64_t end = pieces_end;
  if (std::string work = take_snapshot(); !work.empty()) {
    end += record_size(work);
    records.push_back(std::move(work));
  }
  if (header_.end == header_.pieces_end) {
    if (!records.empty()) append(records, header_for(pieces_end, end));
  } else {
    try {
      rewrite(records, header_for(pieces_end, end));
    } catch (const InputError& error) {
      throw MachineError(error.what());  // the name was good when the run began
    }
  }
  saved_at_ms_ = watch_.milliseconds();
  save_cost_ms_ = saved_at_ms_ - start_ms;
}

// The header is one write within one sector, and it moves on only when the records are on the disk.
void CheckpointFile::append(const std::vector<std::string>& records, const Header& next) {
  RecordFile& file = file_.value();
  file.truncate(header_.end);
  Header growing = header_;
  growing.longest = next.end;
  try {
    file.write(0, sealed(growing));
    file.sync();
    std::uint64_t place = header_.end;
    for (const std::string& record : records) {
      file.write(place, record_head(record, place));
      file.write(place + kRecordHeadSize, record);
      place += record_size(record);
    }
    file.sync();
  } catch (const MachineError&) {
    file.truncate(header_.end);
    file.write(0, sealed(header_));
    throw;
  }
  file.write(0, sealed(header_ = next));
}

void CheckpointFile::rewrite(const std::vector<std::string>& records, const Header& next,
                             const std::vector<std::filesystem::path>& inputs) {
  constexpr std::uint64_t kBytesAtOnce = 1 << 20;
  formats::OutputFile fresh(path_, inputs);
  fresh.write(sealed(next));
  std::uint64_t place = sizeof(Header);
  while (place < header_.pieces_end) {
    const std::string bytes =
        file_.value().read(place, std::min(kBytesAtOnce, header_.pieces_end - place));
    fresh.write(bytes);
    place += bytes.size();
  }
  for (const std::string& record : records) {
    fresh.write(record_head(record, place));
    fresh.write(record);
    place += record_size(record);
  }
  fresh.sync();
  fresh.commit();
  file_.emplace(path_);
  header_ = next;
}

}  // namespace swarmfit::checkpoint
