// One run through a table of problems: the trial, the choice of device, and then chunk after chunk.
#pragma once

#include <functional>

#include "apps/minimize/each/policy.hpp"
#include "backends/gpu_choice.hpp"
#include "runtime/pipeline.hpp"
#include "search/solver.hpp"

namespace swarmfit::each {

class TableBatch final : public runtime::ChunkedJob<RowRange> {
 public:
  // It runs the trial, on every rank alike.
  TableBatch(const Setup& setup, const runtime::Context& context);
  // A worker of the other, with what its trial has found.
  TableBatch(const TableBatch& other, const runtime::Context& context);

  // `listener` may be empty. It sees each block that the sink does.
  search::Outcome run(ResultSink& sink, const std::function<void(const Table&)>& listener);

 private:
  void run_trial();
  bool has_gpu();
  // Moves to the job's device, or else to the one that suits so much work.
  void choose_device(double work);
  [[nodiscard]] Workers choose_workers() const;
  [[nodiscard]] std::size_t chunk_size();
  // The rows of the results for the chunk that the policy holds.
  [[nodiscard]] runtime::Piece present(const RowRange& chunk);

  bool read(std::size_t most, RowRange& chunk) override;
  runtime::Piece solve(RowRange& chunk) override;
  void write(RowRange& chunk, const runtime::Piece& piece) override;
  std::unique_ptr<runtime::Worker<RowRange>> make_worker(const runtime::Context& context) override {
    return std::make_unique<TableBatch>(*this, context);
  }
  Timing timing() override { return policy_.runner().timing(); }

  const Setup& setup_;
  runtime::Context context_;
  RowPolicy policy_;
  Demands demands_;
  double row_work_;  // roughly the arithmetic operations that a row takes
  Device device_;
  std::optional<backends::GpuChoice> gpu_;
  Workers workers_;

  std::function<void(const Table&)> write_rows_;
  std::size_t next_ = 0;
  search::Outcome outcome_;
};

}  // namespace swarmfit::each
