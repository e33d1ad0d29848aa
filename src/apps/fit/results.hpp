// From the records of a chunk to its rows.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/fit/analysis/analyst.hpp"
#include "apps/fit/programs.hpp"
#include "checkpoint/records.hpp"
#include "problem/doubt.hpp"
#include "problem/effort.hpp"

namespace swarmfit::fit {

// A chunk whose searches have ended.
struct FittedChunk {
  std::size_t first = 0;
  // If only a GPU has the points, this is null, and the curves are numbered.
  const Samples* samples = nullptr;
  const Summary* summaries = nullptr;  // in the executor's memory
  std::span<const double> records;
  std::span<const Effort> efforts;
  std::span<const Doubt> doubts;

  [[nodiscard]] std::size_t count() const { return efforts.size(); }
  [[nodiscard]] std::span<const double> record(std::size_t row) const {
    const std::size_t size = records.size() / count();
    return records.subspan(row * size, size);
  }
};

// Those of the parameters' elements.
std::vector<std::string> element_names(const Model& model);

class Presenter {
 public:
  explicit Presenter(const Setup& setup, std::shared_ptr<const Pool> pool = nullptr);

  // The numbers may stay on the `gpu`, unless that is -1.
  checkpoint::Piece describe(const FittedChunk& chunk, backends::Executor& executor, int gpu) const;

 private:
  // What the stage cannot work out itself. Each is empty if it needs none.
  struct FromHost {
    std::vector<double> values;
    std::vector<Scaled> scaled;
    std::vector<Verdict> verdicts;
    std::vector<double> derived;
  };

  [[nodiscard]] FromHost work_on_host(const FittedChunk& chunk, int threads) const;
  void add_row(const FittedChunk& chunk, std::size_t row, FromHost& results) const;
  static void fill_texts(const FittedChunk& chunk, checkpoint::Piece& piece);

  const Setup& setup_;
  std::vector<std::string> names_;
  std::vector<Reported> reported_;
  bool has_verdicts_;
  std::optional<ElementValues> in_box_;  // unless those are the coordinates
  std::optional<ElementValues> scaled_;
  std::optional<Analyst> analyst_;
};

}  // namespace swarmfit::fit
