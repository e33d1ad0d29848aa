// The commands that solve nothing.
#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cuda/backend.hpp"
#include "swarmfit/core/error.hpp"
#include "swarmfit/simd/backend.hpp"

namespace swarmfit::cli {

ExitCode check(Job job) {
  Terminal terminal(false);
  open_job(job, [](const std::string&) {});
  // Rows that cannot be read are reported on the way.
  std::size_t broken = 0;
  const auto* pose = std::get_if<PoseJob>(&job.problem);
  if (pose != nullptr && pose->landmarks && !std::filesystem::is_other(*pose->landmarks)) {
    const auto source = open_source(*pose, [&](const std::string& text) { terminal.warn(text); });
    Faces faces;
    do {
      source->read(4096, faces);
      broken += std::ranges::count(faces.broken, 1);
    } while (!faces.ids.empty());
  }
  print(job_to_yaml(job));
  if (broken > 0) terminal.warn(fmt::format("rows that would be bad_row: {}", broken));
  return kDone;
}

ExitCode init(const std::string& kind) {
  if (kind == "fit") throw InputError("fit jobs are not supported");
  print(kind == "pose" ?
#include "embedded/configs/pose.yaml.inc"
                       :
#include "embedded/configs/minimize.yaml.inc"
  );
  return kDone;
}

ExitCode devices() {
  std::string text = "reference  plain scalar C++, one thread\n";
  text += fmt::format("cpu        {}, {} threads\n", simd::available_kernels().front()->name,
                      omp_get_max_threads());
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
