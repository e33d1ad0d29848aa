// The commands that solve nothing: `check`, `init` and `devices`.
#include <fmt/format.h>

#include "backends/simd/backend.hpp"
#include "base/machine.hpp"
#include "cli/commands.hpp"
#include "cuda/backend.hpp"

namespace swarmfit::cli {

ExitCode check(job::Job job) {
  Terminal terminal(false);
  const formats::Warn warn = [&](const std::string& text) { terminal.warn(text); };
  const std::size_t broken = job.kind->check_inputs(job.settings, warn);
  print(job::job_to_yaml(job));
  if (broken > 0) terminal.warn(fmt::format("rows that would be bad_row: {}", broken));
  return kDone;
}

ExitCode init(const std::string& name) {
  for (const auto& kind : job::all_kinds()) {
    if (kind->name() == name) print(std::string(kind->example()));
  }
  return kDone;
}

ExitCode devices() {
  std::string text = "reference  plain scalar C++, one thread\n";
  text += fmt::format("cpu        {}, {} threads\n",
                      backends::simd::available_kernels().front()->name, default_threads());
  const gpu::Survey& survey = gpu::survey();
  for (const gpu::Gpu& gpu : survey.gpus) {
    text += fmt::format("cuda:{:<5} {}, compute capability {}.{}, {} multiprocessors, {:.1f} GB\n",
                        gpu.index, gpu.name, gpu.architecture / 10, gpu.architecture % 10,
                        gpu.multiprocessors, static_cast<double>(gpu.memory) / 1e9);
    if (const std::string obstacle = gpu::start_obstacle(gpu); !obstacle.empty()) {
      text += fmt::format("           not usable: {}\n", obstacle);
    } else if (const std::string lack = gpu::compiler_obstacle(gpu.architecture); !lack.empty()) {
      text += fmt::format("           only the slower, general kernels run: {}\n", lack);
    }
  }
  if (survey.gpus.empty()) text += fmt::format("cuda       not usable: {}\n", survey.obstacle);
  print(text);
  return kDone;
}

}  // namespace swarmfit::cli
