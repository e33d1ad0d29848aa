#include "apps/minimize/each/solver.hpp"

#include <algorithm>
#include <utility>

#include "apps/minimize/each/batch.hpp"
#include "apps/minimize/each/report.hpp"

namespace swarmfit::each {
namespace {

std::unique_ptr<Setup> set_up(const formula::FormulaProblem& stated, const TableInput& input,
                              const Settings& settings, const formats::Warn& warn) {
  const auto reader = input.file.empty() ? open_table_columns(input) : open_table_file(input);
  try {
    return std::make_unique<Setup>(stated, *reader, settings, warn);
  } catch (const formula::TooLarge&) {
    formula::refuse_size(stated.formula);
  }
}

class TableSolver final : public search::Solver {
 public:
  TableSolver(std::unique_ptr<Setup> setup, std::function<void(const Table&)> listener)
      : setup_(std::move(setup)), listener_(std::move(listener)) {}

  [[nodiscard]] const Settings& settings() const override { return setup_->settings; }
  [[nodiscard]] const Plan& plan() const override { return setup_->plan; }
  [[nodiscard]] std::size_t known_rows() const override { return setup_->table.rows; }
  // No swarm flies on these rows, so a benchmark has nothing to take.
  std::vector<double> sample_rows(std::size_t /*most*/) override { return {}; }

  search::Outcome solve(ResultSink& sink, const runtime::Context& context) override {
    return TableBatch(*setup_, context).run(sink, listener_);
  }

  void assist(runtime::Communicator& communicator) override {
    TableBatch batch(*setup_, {{}, nullptr, &communicator});
    runtime::serve_chunks(batch, communicator);
  }

 private:
  std::unique_ptr<Setup> setup_;
  std::function<void(const Table&)> listener_;
};

}  // namespace

std::unique_ptr<search::Solver> make_table_solver(const formula::FormulaProblem& stated,
                                                  const TableInput& input, const Settings& settings,
                                                  const formats::Warn& warn,
                                                  report::RunReport* report) {
  return std::make_unique<TableSolver>(set_up(stated, input, settings, warn),
                                       report != nullptr ? list_rows_in(*report) : nullptr);
}

std::size_t count_bad_rows(const formula::FormulaProblem& stated, const TableInput& input,
                           Settings& settings, const formats::Warn& warn) {
  const std::unique_ptr<Setup> setup = set_up(stated, input, settings, warn);
  settings = setup->settings;
  return std::ranges::count(setup->table.is_bad, 1);
}

}  // namespace swarmfit::each
