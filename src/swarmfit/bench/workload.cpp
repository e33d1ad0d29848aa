#include "swarmfit/bench/workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "swarmfit/core/error.hpp"
#include "swarmfit/pose/face_list.hpp"
#include "swarmfit/pose/observations.hpp"
#include "swarmfit/pose/solver.hpp"
#include "swarmfit/solve/engine.hpp"
#include "swarmfit/solve/function_solver.hpp"

namespace swarmfit::bench {
namespace {

constexpr std::size_t kKeptFaces = 4096;
constexpr std::size_t kKeptCosts = 4096;

void keep_cost(double cost, std::vector<double>& costs) {
  if (costs.size() < kKeptCosts) costs.push_back(std::isfinite(cost) ? cost : infinity<double>());
}

class TiledFaces final : public LandmarkSource {
 public:
  TiledFaces(std::string name, int points, const Faces& tile, std::size_t count)
      : name_(std::move(name)), points_(points), tile_(tile), count_(count) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] int points() const override { return points_; }
  [[nodiscard]] std::size_t expected_faces() const override { return count_; }

  void read(std::size_t most, Faces& faces) override {
    faces.clear();
    const std::size_t end = next_ + std::min(most, count_ - next_);
    while (next_ < end) {
      const std::size_t first = next_ % tile_.ids.size();
      const std::size_t count = std::min(end - next_, tile_.ids.size() - first);
      append_faces(tile_, first, first + count, faces);
      next_ += count;
    }
  }

 private:
  std::string name_;
  int points_;
  const Faces& tile_;
  std::size_t count_;
  std::size_t next_ = 0;
};

class CostSink final : public ResultSink {
 public:
  CostSink(double sign, std::vector<double>& costs) : sign_(sign), costs_(costs) {}

  void begin(const std::vector<Column>& columns) override {
    for (const Column& column : columns) {
      if (column.name == "cost") column_ = width_;
      if (column.kind != ColumnKind::text) ++width_;
    }
  }

  void write(const ResultRows& rows) override {
    for (std::size_t row = 0; row < rows.count; ++row) {
      keep_cost(sign_ * rows.numbers[row * width_ + column_], costs_);
    }
  }

 private:
  double sign_;
  std::vector<double>& costs_;
  std::size_t column_ = 0;
  std::size_t width_ = 0;
};

}  // namespace

Workload::Workload(Job job, Observer observer)
    : job_(std::move(job)),
      observer_(std::move(observer)),
      sign_(std::get<FunctionJob>(job_.problem).maximize ? -1 : 1),
      packed_{sign_} {
  resolve_settings();
}

Workload::Workload(Job job, Observer observer, Model model, LandmarkSource& source)
    : job_(std::move(job)),
      observer_(std::move(observer)),
      model_(std::move(model)),
      source_name_(source.name()),
      points_(source.points()) {
  Faces faces;
  source.read(kKeptFaces, faces);
  if (source.normalized()) std::get<PoseJob>(job_.problem).options.normalized = true;
  keep_solvable(faces);
  const bool has_more = faces.ids.size() == kKeptFaces;
  rows_ = std::max(faces_.ids.size(), has_more ? source.expected_faces() : 0);
  resolve_settings();
}

Plan Workload::plan(const Request& request) const {
  stop_if_interrupted();
  return make_solver(request)->plan();
}

Trial Workload::solve(const Request& request) const {
  const std::unique_ptr<Solver> solver = make_solver(request);
  Trial trial;
  CostSink sink(sign_, trial.costs);
  Observer silent;
  silent.interrupt = observer_.interrupt;
  const Stopwatch watch;
  const Outcome outcome = solver->solve(sink, silent);
  trial.timing = outcome.timing;
  trial.timing.total_ms = watch.milliseconds();
  stop_if_interrupted();
  trial.device = outcome.device;
  if (trial.timing.per_iteration_us > 0) {
    trial.iterations = 1e3 * trial.timing.search_ms / trial.timing.per_iteration_us;
  }
  return trial;
}

Trial Workload::search(const Request& request) const {
  Observer silent;
  silent.interrupt = observer_.interrupt;
  Engine engine(plan(request), silent, 0);
  Backend& backend = engine.backend();
  Trial trial;
  const auto keep_costs = [&](std::span<Effort>, int) {
    for (const auto& swarm : backend.progress()) keep_cost(swarm.leader.cost, trial.costs);
  };
  for (std::size_t first = 0; first < request.rows; first += backend.capacity()) {
    std::vector<Effort> efforts(std::min(backend.capacity(), request.rows - first));
    stage(backend.staging(), first, efforts.size());
    engine.solve(first, efforts, keep_costs);
    stop_if_interrupted();
    for (const Effort& effort : efforts) {
      trial.iterations += static_cast<double>(effort.iterations);
      trial.reached += effort.stop == Stop::target ? 1 : 0;
    }
  }
  trial.iterations /= static_cast<double>(request.rows);
  trial.reached /= static_cast<double>(request.rows);
  const Outcome outcome = engine.outcome();
  trial.timing = outcome.timing;
  trial.device = outcome.device;
  return trial;
}

void Workload::stage(std::span<double> staging, std::size_t first, std::size_t count) const {
  for (std::size_t row = 0; row < count; ++row) {
    std::copy_n(&packed_[(first + row) * row_size_ % packed_.size()], row_size_,
                &staging[row * row_size_]);
  }
}

std::unique_ptr<Solver> Workload::make_solver(const Request& request) const {
  if (const auto* function = std::get_if<FunctionJob>(&job_.problem)) {
    return make_function_solver(function->function, function->dimensions, function->maximize,
                                request.settings);
  }
  PoseOptions options = std::get<PoseJob>(job_.problem).options;
  return make_pose_solver(std::make_unique<TiledFaces>(source_name_, points_, faces_, request.rows),
                          model_, options, request.settings);
}

// A row that cannot be solved takes no time, and would flatter every device.
void Workload::keep_solvable(const Faces& faces) {
  PoseOptions& options = std::get<PoseJob>(job_.problem).options;
  const PoseSetup setup = set_up_pose(model_, options, points_, source_name_, faces);
  options = setup.options;
  row_size_ = setup.problem.form.row_size();
  RowPacker packer(setup);
  std::vector<double> row(row_size_);
  for (std::size_t face = 0; face < faces.ids.size(); ++face) {
    if (!is_solved(packer.pack(faces, face, row))) continue;
    append_faces(faces, face, face + 1, faces_);
    packed_.insert(packed_.end(), row.begin(), row.end());
  }
  if (faces_.ids.empty()) throw InputError(source_name_ + ": no face to time can be solved");
  if (const std::size_t lost = faces.ids.size() - faces_.ids.size(); lost > 0 && observer_.warn) {
    observer_.warn(fmt::format("{}: rows left out as unsolvable: {}", source_name_, lost));
  }
}

void Workload::resolve_settings() {
  Settings& settings = job_.settings;
  if (std::exchange(settings.stop.seconds, std::nullopt) && observer_.warn) {
    observer_.warn("stop.seconds is ignored, since it would give every device the same time");
  }
  // Resolving `auto` could wake the GPU's driver, and that belongs to the cold run.
  const Device wanted = std::exchange(settings.device, {DeviceKind::cpu, 0});
  settings = make_solver({settings, rows_})->settings();
  settings.device = wanted;
}

void Workload::stop_if_interrupted() const {
  if (observer_.interrupt != nullptr && *observer_.interrupt) throw Interrupted();
}

}  // namespace swarmfit::bench
