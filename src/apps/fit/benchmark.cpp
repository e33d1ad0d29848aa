// Curves for `swarmfit bench`: those of the job that can be solved, repeated to any number.
#include "apps/fit/job.hpp"
#include "apps/fit/setup.hpp"
#include "apps/fit/solver.hpp"
#include "apps/refuse.hpp"

namespace swarmfit::fit {
namespace {

// Repeats the chosen curves of a setup, whose job always asks for the same columns.
class TiledCurves final : public CurveSource {
 public:
  TiledCurves(const Setup& setup, const Curves& all, const std::vector<std::size_t>& chosen,
              std::size_t count)
      : setup_(setup), all_(all), chosen_(chosen), count_(count) {}

  [[nodiscard]] std::string name() const override { return "the curves"; }
  [[nodiscard]] std::vector<std::string> columns() const override { return setup_.model.columns(); }

  Curves read(const std::vector<std::size_t>& columns) override {
    Curves tiled;
    tiled.broken.resize(count_);
    tiled.columns.resize(columns.size());
    for (std::size_t i = 0; i < count_; ++i) {
      const std::size_t curve = chosen_[i % chosen_.size()];
      tiled.starts.push_back(tiled.starts.back() + all_.points(curve));
      for (std::size_t k = 0; k < columns.size(); ++k) {
        auto& [values, shared] = tiled.columns[k];
        shared = all_.columns[k].shared;
        const std::span<const double> own = all_.values(all_.columns[k], curve);
        if (!shared || i == 0) values.insert(values.end(), own.begin(), own.end());
      }
    }
    return tiled;
  }

 private:
  const Setup& setup_;
  const Curves& all_;
  const std::vector<std::size_t>& chosen_;
  std::size_t count_;
};

}  // namespace

job::BenchSubject FitJob::bench_subject(const formats::Warn& warn) {
  const std::unique_ptr<CurveSource> source = open_source(warn);
  Settings on_cpu;
  on_cpu.device.kind = DeviceKind::cpu;
  const auto setup = std::make_shared<const Setup>(*source, options, on_cpu);
  const std::shared_ptr<const Samples> samples = setup->dataset.stretch(0, setup->count());
  std::vector<std::size_t> solvable;
  for (std::size_t curve = 0; curve < setup->count(); ++curve) {
    if (samples->summary(curve).status == Status::ok) solvable.push_back(curve);
  }
  if (solvable.empty()) refuse(source->name(), "no curve to time can be solved");
  const auto make = [=](const Settings& settings, std::size_t rows) {
    TiledCurves curves(*setup, samples->curves(), solvable, rows);
    FitOptions copy = setup->options;
    return make_fit_solver(curves, copy, settings);
  };
  return {make, solvable.size()};
}

}  // namespace swarmfit::fit
