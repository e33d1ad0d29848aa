// From a curve's best record to what its user sees.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "apps/fit/result_table.hpp"
#include "apps/fit/setup.hpp"
#include "apps/fit/solver.hpp"
#include "portable/models/fit_results.hpp"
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
};

class Presenter {
 public:
  explicit Presenter(const Setup& setup);

  // The names of the parameters' elements, for `with_curve_columns`.
  [[nodiscard]] const std::vector<std::string>& parameters() const { return parameters_; }

  // It also fills in the statuses. The numbers may stay on the `gpu`, unless that is -1.
  Table describe(const FittedChunk& chunk, backends::Executor& executor,
                 std::vector<Status>& statuses, int gpu) const;
  [[nodiscard]] CurvePicture picture(const Samples& samples, std::size_t curve,
                                     std::span<const double> record, bool with_line = true) const;

 private:
  // Each is empty if the stage needs none.
  [[nodiscard]] std::vector<double> values_of(const FittedChunk& chunk, int threads) const;
  [[nodiscard]] std::vector<Verdict> verdicts_of(const FittedChunk& chunk, int threads) const;
  [[nodiscard]] static std::span<const double> record_of(const FittedChunk& chunk,
                                                         std::size_t row) {
    const std::size_t size = chunk.records.size() / chunk.efforts.size();
    return chunk.records.subspan(row * size, size);
  }

  const Setup& setup_;
  std::vector<std::string> parameters_;
  std::vector<Reported> reported_;
  bool are_values_coordinates_ = true;
  formula::Program values_;
  formula::Program prediction_;
};

}  // namespace swarmfit::fit
