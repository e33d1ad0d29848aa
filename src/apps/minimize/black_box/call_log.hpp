// The calls of a black box in memory, in the order of their arrival, and found by their values. A
// cheap function makes millions, so a call takes no allocation of its own.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "portable/numeric/scalar.hpp"

namespace swarmfit::black_box {

enum class CallStatus : std::uint8_t { ok, infeasible, not_finite, failed, timeout };

struct Record {
  std::int64_t call = 0;
  CallStatus status = CallStatus::ok;
  double cost = not_a_number();  // with the user's sign
  std::vector<double> values;
  std::vector<double> outputs;  // see Scoring; the last may be missing
  double seconds = not_a_number();
  std::string message;

  [[nodiscard]] bool has_cost() const { return status <= CallStatus::infeasible; }
  void serialize(auto& archive) { archive(call, status, cost, values, outputs, seconds, message); }
};

// Finds numbers by the hash of some values, by linear probing.
class HashIndex {
 public:
  static std::uint64_t hash_of(std::span<const double> values);

  void add(std::uint64_t hash, std::int64_t number);
  void clear();
  // Calls `use` for each number that may have this hash.
  void visit(std::uint64_t hash, const auto& use) const {
    for (std::size_t at = first_slot(hash); slots_[at].number >= 0; at = (at + 1) % slots_.size()) {
      if (slots_[at].hash == hash) use(slots_[at].number);
    }
  }

 private:
  static constexpr std::size_t kFewestSlots = 16;

  struct Slot {
    std::uint64_t hash = 0;
    std::int64_t number = -1;
  };

  [[nodiscard]] std::size_t first_slot(std::uint64_t hash) const {
    return (hash >> 32U) & (slots_.size() - 1);
  }

  std::vector<Slot> slots_{kFewestSlots};  // a power of two, and at most half are filled
  std::size_t size_ = 0;
};

class CallLog {
 public:
  explicit CallLog(std::size_t width) : width_(width) {}

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  // A very long run keeps only its first calls.
  [[nodiscard]] bool is_full() const;
  // The record's own values are not read.
  void add(const Record& record, std::span<const double> values);

  [[nodiscard]] Record at(std::size_t place) const;
  [[nodiscard]] std::vector<Record> records() const;
  // The places of the calls with these values, in order.
  std::vector<std::size_t> find(std::span<const double> values, std::uint64_t hash);
  std::vector<std::size_t> find(std::span<const double> values) {
    return find(values, HashIndex::hash_of(values));
  }

 private:
  struct Row {
    std::int64_t call;
    double cost;
    double seconds;
    CallStatus status;
  };

  [[nodiscard]] std::size_t rows_in_a_block() const;
  [[nodiscard]] std::span<const double> values_at(std::size_t place) const;

  std::size_t width_;
  std::vector<Row> rows_;
  std::vector<std::vector<double>> blocks_;   // of values
  std::vector<std::vector<double>> outputs_;  // up to the last call that has any
  std::map<std::size_t, std::string> messages_;
  std::size_t bytes_ = 0;
  HashIndex index_;
  std::size_t indexed_ = 0;  // it grows only when it is used
};

}  // namespace swarmfit::black_box
