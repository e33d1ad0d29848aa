// A checkpoint on disk: a header, and records that are either all there or refused.
// docs/reference/long-runs.md gives the format, and tests/released has files of every version.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "checkpoint/checkpoint.hpp"
#include "checkpoint/record_file.hpp"

namespace swarmfit::checkpoint {

class CheckpointFile final : public CheckpointStore {
 public:
  // Verifies all of the file if there is one, and changes nothing. Throws InputError if it is
  // damaged or in use, or if it holds unfinished work and `resume` is false.
  CheckpointFile(std::filesystem::path path, bool resume);

  // Of the run that is resumed. Nothing, and 0, if there is none.
  [[nodiscard]] const std::optional<std::string>& identity() const { return identity_; }
  [[nodiscard]] double earlier_seconds() const { return earlier_seconds_; }
  [[nodiscard]] bool was_finished() const { return header_.is_finished != 0; }

  // Before the work. Unless a run is resumed, it makes a new file, which must be none of `inputs`.
  void begin(const std::string& identity, const std::vector<std::filesystem::path>& inputs);
  // Once the results are safe elsewhere: another run may then replace the file.
  void finish();

  void upgrade(const Conversion& of_piece, const Conversion& of_snapshot) override;
  std::optional<std::string> next_piece() override;
  std::string snapshot() override;
  void add_piece(std::string bytes) override;
  [[nodiscard]] bool is_due(bool has_snapshot) const override;
  void save(const std::function<std::string()>& take_snapshot) override;

 private:
  struct Header {
    std::array<char, 16> magic;
    std::uint32_t version;
    std::uint32_t is_finished;
    std::uint64_t pieces_end;
    std::uint64_t end;
    std::uint64_t longest;  // the file may run on to here, with the remains of a save that failed
    double seconds;
    std::uint64_t checksum;  // of all the above
  };

  [[noreturn]] void refuse(std::string_view cause) const;
  void verify();
  std::string read_verified(std::uint64_t& place) const;
  [[nodiscard]] Header header_for(std::uint64_t pieces_end, std::uint64_t end) const;
  static std::string sealed(Header header);
  void append(const std::vector<std::string>& records, const Header& next);
  void rewrite(const std::vector<std::string>& records, const Header& next,
               const std::vector<std::filesystem::path>& inputs = {});

  std::filesystem::path path_;
  Claim claim_;
  std::optional<RecordFile> file_;
  Header header_{};
  std::optional<std::string> identity_;
  double earlier_seconds_ = 0;
  std::uint64_t next_piece_ = 0;
  std::uint64_t earlier_pieces_end_ = 0;

  std::vector<std::string> new_pieces_;
  std::size_t new_bytes_ = 0;
  Stopwatch watch_;
  double saved_at_ms_ = 0;
  double save_cost_ms_ = 0;
};

}  // namespace swarmfit::checkpoint
