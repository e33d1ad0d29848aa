// Detects mpirun from the environment, and loads the MPI module only then.
#include "cli/ranks.hpp"

#include <dlfcn.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <string>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::cli {
namespace {

// What Open MPI's launcher tells a process before MPI is started.
int launcher_says(const std::string& name) {
  const char* text = std::getenv(("OMPI_COMM_WORLD_" + name).c_str());
  return text == nullptr ? 0 : static_cast<int>(parse_number(text).value_or(0));
}

extern "C" void leave_late(int /*signal*/) {
  constexpr unsigned kSecondsToSave = 2;
  sleep(kSecondsToSave);
  _exit(kInterrupted);
}

}  // namespace

std::unique_ptr<runtime::Communicator> join_ranks() {
  if (launcher_says("SIZE") <= 1) return nullptr;
  // Open MPI's own plug-ins look for its symbols in the global scope.
  void* module = dlopen("libswarmfit_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr) {
    throw MachineError(std::string("this swarmfit cannot run under mpirun; it was built without "
                                   "Open MPI, or that is missing here: ") +
                       dlerror());
  }
  const auto join = reinterpret_cast<runtime::JoinRanks>(dlsym(module, "swarmfit_join_ranks"));
  return std::unique_ptr<runtime::Communicator>(join(&interrupt_flag()));
}

int own_rank() { return launcher_says("RANK"); }
int rank_on_machine() { return launcher_says("LOCAL_RANK"); }

void outlive_interrupts() {
  std::signal(SIGINT, leave_late);
  std::signal(SIGTERM, leave_late);
}

void share_cores(Settings& settings) {
  const int ranks = launcher_says("LOCAL_SIZE");
  if (ranks == 0 || settings.threads || std::getenv("OMP_NUM_THREADS") != nullptr) return;
  // mpirun may bind a rank to a few cores. Its own affinity shows all that the job may use.
  const int own = omp_get_max_threads();
  cpu_set_t cores;
  const bool is_known = sched_getaffinity(getppid(), sizeof(cores), &cores) == 0;
  const int all = std::max(is_known ? CPU_COUNT(&cores) : 0, own);
  settings.threads_alone = all;
  settings.threads = std::clamp(all / ranks, 1, own);
}

}  // namespace swarmfit::cli
