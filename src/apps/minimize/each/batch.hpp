// One run through a table of problems: the trial, the choice of device, and then chunk after chunk.
#pragma once

#include <functional>

#include "apps/minimize/each/policy.hpp"
#include "search/solver.hpp"

namespace swarmfit::each {

class TableBatch final : public runtime::ChunkedJob<RowRange> {
 public:
  // It runs the trial, on every rank alike.
  TableBatch(const Setup& setup, const runtime::Context& context);

  // `listener` may be empty. It sees each block that the sink does.
  search::Outcome run(ResultSink& sink, const std::function<void(const Table&)>& listener);

 private:
  void run_trial();
  // Moves to the job's device, or else to the one that suits so much work.
  void choose_device(double work);
  [[nodiscard]] std::size_t chunk_size();
  // The rows of the results for the chunk that the policy holds.
  [[nodiscard]] runtime::Piece present(const RowRange& chunk) const;

  bool read(std::size_t most, RowRange& chunk) override;
  runtime::Piece solve(const RowRange& chunk) override;
  void write(const RowRange& chunk, const runtime::Piece& piece) override;

  const Setup& setup_;
  runtime::Context context_;
  RowPolicy policy_;
  Demands demands_;
  double row_work_;  // roughly the arithmetic operations that a row takes
  DeviceKind device_ = DeviceKind::automatic;

  std::function<void(const Table&)> write_rows_;
  std::size_t next_ = 0;
  search::Outcome outcome_;
};

}  // namespace swarmfit::each
