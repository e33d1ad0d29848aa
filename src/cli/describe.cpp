// The commands that solve nothing.
#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "backends/simd/backend.hpp"
#include "cli/commands.hpp"
#include "cuda/backend.hpp"

namespace swarmfit::cli {
namespace {

constexpr const char* kPoseJob =
#include "embedded/configs/pose.yaml.inc"
    ;
constexpr const char* kMinimizeJob =
#include "embedded/configs/minimize.yaml.inc"
    ;
constexpr const char* kFitJob =
#include "embedded/configs/fit.yaml.inc"
    ;

std::size_t count_broken_faces(const job::PoseJob& pose, const formats::Warn& warn) {
  if (!pose.landmarks || std::filesystem::is_other(*pose.landmarks)) return 0;
  const auto source = job::open_source(pose, warn);
  std::size_t broken = 0;
  pose::Faces faces;
  do {
    source->read(4096, faces);
    broken += std::ranges::count(faces.broken, 1);
  } while (!faces.ids.empty());
  return broken;
}

// A solver reads its curves once and keeps them, so they are counted on their way to it.
class BrokenCurveCounter final : public fit::CurveSource {
 public:
  explicit BrokenCurveCounter(std::unique_ptr<fit::CurveSource> source)
      : source_(std::move(source)) {}

  [[nodiscard]] std::string name() const override { return source_->name(); }
  [[nodiscard]] std::vector<std::string> columns() const override { return source_->columns(); }
  fit::Curves read(const std::vector<std::size_t>& columns) override {
    fit::Curves curves = source_->read(columns);
    count_ = std::ranges::count(curves.broken, 1);
    return curves;
  }

  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  std::unique_ptr<fit::CurveSource> source_;
  std::size_t count_ = 0;
};

}  // namespace

ExitCode check(job::Job job) {
  Terminal terminal(false);
  const formats::Warn warn = [&](const std::string& text) { terminal.warn(text); };
  std::size_t broken = 0;
  if (auto* fit = std::get_if<job::FitJob>(&job.problem)) {
    BrokenCurveCounter source(job::open_source(*fit, warn));
    job.settings = fit::make_fit_solver(source, fit->options, job.settings)->settings();
    broken = source.count();
  } else {
    job::open_job(job, [](const std::string&) {});
  }
  if (const auto* pose = std::get_if<job::PoseJob>(&job.problem))
    broken = count_broken_faces(*pose, warn);
  print(job::job_to_yaml(job));
  if (broken > 0) terminal.warn(fmt::format("rows that would be bad_row: {}", broken));
  return kDone;
}

ExitCode init(const std::string& kind) {
  if (kind == "pose") print(kPoseJob);
  if (kind == "minimize") print(kMinimizeJob);
  if (kind == "fit") print(kFitJob);
  return kDone;
}

ExitCode devices() {
  std::string text = "reference  plain scalar C++, one thread\n";
  text += fmt::format("cpu        {}, {} threads\n",
                      backends::simd::available_kernels().front()->name, omp_get_max_threads());
  const gpu::Survey survey = gpu::survey();
  for (const gpu::Gpu& gpu : survey.gpus) {
    text += fmt::format("cuda:{:<5} {}, compute capability {}.{}, {} multiprocessors, {:.1f} GB\n",
                        gpu.index, gpu.name, gpu.architecture / 10, gpu.architecture % 10,
                        gpu.multiprocessors, static_cast<double>(gpu.memory) / 1e9);
  }
  if (survey.gpus.empty()) {
    text += fmt::format("cuda       not usable: {}\n", survey.obstacle);
  } else if (const std::string obstacle = gpu::compiler_obstacle(); !obstacle.empty()) {
    text += fmt::format("           only the slower, general kernels run: {}\n", obstacle);
  }
  print(text);
  return kDone;
}

}  // namespace swarmfit::cli
