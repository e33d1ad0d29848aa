#include "bench/subject.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apps/fit/setup.hpp"
#include "apps/fit/solver.hpp"
#include "apps/minimize/formula_solver.hpp"
#include "apps/minimize/function_solver.hpp"
#include "apps/pose/face_list.hpp"
#include "apps/pose/observations.hpp"
#include "apps/pose/solver.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::bench {
namespace {

constexpr std::size_t kKeptRows = 4096;

class TiledFaces final : public pose::LandmarkSource {
 public:
  TiledFaces(std::string name, int points, const pose::Faces& tile, std::size_t count)
      : name_(std::move(name)), points_(points), tile_(tile), count_(count) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] int points() const override { return points_; }
  [[nodiscard]] std::size_t expected_faces() const override { return count_; }

  void read(std::size_t most, pose::Faces& faces) override {
    faces.clear();
    const std::size_t end = next_ + std::min(most, count_ - next_);
    while (next_ < end) {
      const std::size_t first = next_ % tile_.ids.size();
      const std::size_t count = std::min(end - next_, tile_.ids.size() - first);
      pose::append_faces(tile_, first, first + count, faces);
      next_ += count;
    }
  }

 private:
  std::string name_;
  int points_;
  const pose::Faces& tile_;
  std::size_t count_;
  std::size_t next_ = 0;
};

// Repeats the chosen curves of a setup, whose job always asks for the same columns.
class TiledCurves final : public fit::CurveSource {
 public:
  TiledCurves(const fit::Setup& setup, const std::vector<std::size_t>& chosen, std::size_t count)
      : setup_(setup), chosen_(chosen), count_(count) {}

  [[nodiscard]] std::string name() const override { return "the curves"; }
  [[nodiscard]] std::vector<std::string> columns() const override { return setup_.columns; }

  fit::Curves read(const std::vector<std::size_t>& columns) override {
    const fit::Curves& all = setup_.samples.curves();
    fit::Curves tiled;
    tiled.broken.resize(count_);
    tiled.columns.resize(columns.size());
    for (std::size_t i = 0; i < count_; ++i) {
      const std::size_t curve = chosen_[i % chosen_.size()];
      tiled.starts.push_back(tiled.starts.back() + all.points(curve));
      for (std::size_t k = 0; k < columns.size(); ++k) {
        auto& [values, shared] = tiled.columns[k];
        shared = all.columns[k].shared;
        const std::span<const double> own = all.values(all.columns[k], curve);
        if (!shared || i == 0) values.insert(values.end(), own.begin(), own.end());
      }
    }
    return tiled;
  }

 private:
  const fit::Setup& setup_;
  const std::vector<std::size_t>& chosen_;
  std::size_t count_;
};

}  // namespace

Subject subject_of(const job::FunctionJob& job) {
  const auto make = [job](const Settings& settings, std::size_t /*rows*/) {
    return minimization::make_function_solver(job.function, job.dimensions, job.maximize, settings);
  };
  return {.make_solver = make, .sign = job.maximize ? -1.0 : 1.0};
}

Subject subject_of(const formula::FormulaProblem& problem) {
  const auto make = [problem](const Settings& settings, std::size_t /*rows*/) {
    return minimization::make_formula_solver(problem, settings);
  };
  return {.make_solver = make, .sign = problem.maximize ? -1.0 : 1.0};
}

// A row that cannot be solved takes no time and would flatter every device, so it is left out.
Subject subject_of(pose::PoseOptions& options, const pose::Model& model,
                   pose::LandmarkSource& source, const search::Observer& observer) {
  pose::Faces faces;
  source.read(kKeptRows, faces);
  options.normalized = options.normalized || source.normalized();
  const std::string name = source.name();
  const int points = source.points();
  const pose::PoseSetup setup = pose::set_up_pose(model, options, points, name, faces);
  options = setup.options;

  pose::Faces kept;
  pose::RowPacker packer(setup);
  std::vector<double> row(setup.problem.form.row_size());
  for (std::size_t face = 0; face < faces.ids.size(); ++face) {
    if (is_solved(packer.pack(faces, face, row))) pose::append_faces(faces, face, face + 1, kept);
  }
  if (kept.ids.empty()) throw InputError(name + ": no face to time can be solved");
  if (const std::size_t lost = faces.ids.size() - kept.ids.size(); lost > 0 && observer.warn) {
    observer.warn(fmt::format("{}: rows left out as unsolvable: {}", name, lost));
  }
  const auto make = [=](const Settings& settings, std::size_t rows) {
    pose::PoseOptions copy = options;
    return pose::make_pose_solver(std::make_unique<TiledFaces>(name, points, kept, rows), model,
                                  copy, settings);
  };
  const bool has_more = faces.ids.size() == kKeptRows;
  return {make, std::max(kept.ids.size(), has_more ? source.expected_faces() : 0), true};
}

Subject subject_of(fit::FitOptions& options, fit::CurveSource& source) {
  Settings on_cpu;
  on_cpu.device.kind = DeviceKind::cpu;
  const auto setup = std::make_shared<const fit::Setup>(source, options, on_cpu);
  std::vector<std::size_t> solvable;
  for (std::size_t curve = 0; curve < setup->count(); ++curve) {
    if (setup->samples.summary(curve).status == Status::ok) solvable.push_back(curve);
  }
  if (solvable.empty()) throw InputError(source.name() + ": no curve to time can be solved");
  const auto make = [=](const Settings& settings, std::size_t rows) {
    TiledCurves curves(*setup, solvable, rows);
    fit::FitOptions copy = setup->options;
    return fit::make_fit_solver(curves, copy, settings);
  };
  return {make, solvable.size(), true};
}

}  // namespace swarmfit::bench
