#include "apps/minimize/each/batch.hpp"

#include <algorithm>

#include "apps/minimize/results.hpp"
#include "backends/devices.hpp"
#include "backends/minima_backend.hpp"
#include "base/parallel.hpp"

namespace swarmfit::each {

TableBatch::TableBatch(const Setup& setup, const runtime::Context& context)
    : setup_(setup),
      context_(context),
      policy_(setup, setup.plan.threads, context),
      demands_(thorough_demands(setup)),
      row_work_(setup.descent_work() * (trial_rows(setup) > 0 ? 1 : demands_.least)) {
  const auto rows = static_cast<double>(setup.table.rows);
  choose_device(rows * row_work_);
  if (trial_rows(setup) == 0) return;
  run_trial();
  choose_device(rows * row_work_);
}

TableBatch::TableBatch(const TableBatch& other, const runtime::Context& context)
    : setup_(other.setup_),
      context_(context),
      policy_(setup_, other.workers_.threads, context),
      demands_(other.demands_),
      row_work_(other.row_work_),
      device_(other.device_) {
  policy_.runner().move_to(device_);
}

void TableBatch::run_trial() {
  constexpr double kShareOfTime = 0.1;
  const std::size_t count = trial_rows(setup_);
  policy_.solve({0, count, setup_.table.rows / count}, demands_, kShareOfTime, /*is_trial=*/true);
  demands_ = demands_after_trial(setup_, policy_.efforts());
  double evaluations = 0;
  for (const Effort& effort : policy_.efforts()) {
    const double share = std::min(1.0 * demands_.least / std::max(effort.searches, 1), 1.0);
    evaluations += share * static_cast<double>(effort.evaluations);
  }
  row_work_ = std::max(evaluations / static_cast<double>(count), 1.0) * setup_.step_work();
}

bool TableBatch::has_gpu() {
  if (gpu_) return gpu_->is_taken;
  gpu_ = backends::choose_gpu_for_descents(Precision::float64);
  if (!gpu_->warning.empty() && context_.observer.warn) context_.observer.warn(gpu_->warning);
  return gpu_->is_taken;
}

// The threads do not count, so that a resumed job and every rank make the same choice.
void TableBatch::choose_device(double work) {
  // A few threads take as long for this as a GPU takes to start.
  constexpr double kWorthAGpu = 2e10;
  const MeritProblem& merit = setup_.merit.problem;
  Device device = setup_.plan.device;
  if (device.kind == DeviceKind::automatic) {
    const bool moves =
        device_.kind == DeviceKind::cuda ||
        (work > kWorthAGpu && merit.form.dimensions <= backends::kMostDimensionsOnGpu &&
         merit.merit.program->nodes.size() <= backends::kMostNodesWorthCompiling && has_gpu());
    device.kind = moves ? DeviceKind::cuda : DeviceKind::cpu;
  }
  if (std::exchange(device_, device).kind != device.kind) policy_.runner().move_to(device);
}

// Workers pay where the host's share of a row counts, which is for many cheap rows on a GPU.
Workers TableBatch::choose_workers() const {
  constexpr double kCheapRow = 1e6;
  constexpr std::size_t kRowsOfAWorker = 1 << 15;
  constexpr std::size_t kMostWorkers = 8;
  const Plan& plan = setup_.plan;
  const auto count =
      static_cast<int>(std::min({setup_.table.rows / (2 * kRowsOfAWorker), kMostWorkers,
                                 static_cast<std::size_t>(plan.threads)}));
  const bool gains = device_.kind == DeviceKind::cuda && row_work_ < kCheapRow && count > 1 &&
                     !plan.seconds && context_.ranks() == 1;
  return gains ? Workers{count, 1, kRowsOfAWorker} : Workers{};
}

// An interrupt loses the open chunk, so a chunk takes a few seconds at most, if it fills the
// device.
std::size_t TableBatch::chunk_size() {
  constexpr double kWorkOfALane = 1e9;
  constexpr double kLeastRowsOfALane = 8;
  const double most_rows = workers_.count > 0 ? static_cast<double>(workers_.rows) : 1 << 17;
  constexpr double kMostNumbers = 1 << 23;
  const auto lanes = static_cast<double>(policy_.runner().backend().width());
  const auto numbers = static_cast<double>(setup_.table.width + setup_.model.names().size());
  const double rows = std::min({lanes * std::max(kWorkOfALane / row_work_, kLeastRowsOfALane),
                                most_rows, kMostNumbers / numbers + 1});
  return runtime::even_chunk_size(static_cast<std::size_t>(rows), setup_.table.rows,
                                  context_.ranks());
}

search::Outcome TableBatch::run(ResultSink& sink,
                                const std::function<void(const Table&)>& listener) {
  write_rows_ = [&](const Table& rows) {
    sink.write(rows);
    if (listener) listener(rows);
  };
  const Table columns = present({}).rows;
  sink.begin(columns);
  workers_ = choose_workers();
  runtime::Pipeline pipeline(*this, context_, chunk_size(), setup_.table.rows, workers_);
  pipeline.run(columns);
  outcome_.timing = timing();
  pipeline.add_timing(outcome_.timing);
  outcome_.device = policy_.runner().backend().name();
  outcome_.interrupted = outcome_.rows < setup_.table.rows;
  return outcome_;
}

bool TableBatch::read(std::size_t most, RowRange& chunk) {
  chunk = {next_, std::min(most, setup_.table.rows - next_)};
  next_ += chunk.count;
  return chunk.count > 0;
}

runtime::Piece TableBatch::solve(RowRange& chunk) {
  const double share = static_cast<double>(chunk.count * context_.ranks()) /
                       static_cast<double>(setup_.table.rows - chunk.first);
  const bool is_done = !context_.observer.is_interrupted() &&
                       policy_.solve(chunk, demands_, std::min(share, 1.0), /*is_trial=*/false);
  return is_done ? present(chunk) : runtime::Piece();
}

runtime::Piece TableBatch::present(const RowRange& chunk) {
  constexpr double kWorkOfACell = 100;
  const Model& model = setup_.model;
  runtime::Piece piece;
  piece.statuses.resize(chunk.count);
  piece.doubts.resize(chunk.count, Doubt::none);
  const auto describe = [&](std::size_t i, std::span<double> values) {
    const RowScore best = policy_.best(i);
    minimization::MinimumRow row{Status::bad_row, model.stated_cost(best.cost), values,
                                 policy_.efforts()[i]};
    if (setup_.rules.is_feasible(best)) {
      row.status = model.read(policy_.point(i), values) ? Status::at_bound : Status::ok;
      // The policy counts no hop, but the one that found the best has reached it.
      row.effort.agreeing = std::max(row.effort.agreeing, 1);
      row.doubt = piece.doubts[i] = demands_.doubt(row.effort, setup_.settings);
    } else if (setup_.table.is_bad[chunk.first + i] == 0) {
      row.status = best.is_found() ? Status::infeasible : Status::not_finite;
    }
    piece.statuses[i] = row.status;
    return row;
  };
  std::function<std::string(std::size_t)> id;
  if (std::ranges::count(model.names(), "id") == 0) {
    id = [&](std::size_t i) { return setup_.table.id(chunk.first + i); };
  }
  const double work = kWorkOfACell * static_cast<double>(chunk.count * (model.names().size() + 1));
  piece.rows = minimization::minimum_results(
      model.names(), chunk.count, threads_for(work, policy_.runner().threads()), describe, id);
  return piece;
}

void TableBatch::write(RowRange& chunk, const runtime::Piece& piece) {
  write_rows_(piece.rows);
  outcome_.rows += chunk.count;
  outcome_.unsolved += chunk.count - std::ranges::count_if(piece.statuses, is_solved);
  if (context_.observer.progress) {
    context_.observer.progress(static_cast<double>(outcome_.rows) /
                               static_cast<double>(setup_.table.rows));
  }
}

}  // namespace swarmfit::each
