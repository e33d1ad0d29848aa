// Detects mpirun from the environment, and loads the MPI module only then.
#include "cli/ranks.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <string>

#include "base/machine.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::cli {
namespace {

int number_in_environment(const std::string& name) {
  const char* text = std::getenv(name.c_str());
  return text == nullptr ? 0 : static_cast<int>(parse_number(text).value_or(0));
}

// What Open MPI's launcher tells a process before MPI is started.
int launcher_says(const std::string& name) {
  return number_in_environment("OMPI_COMM_WORLD_" + name);
}

// Open MPI takes 0.3 s to look for fast networks, which the ranks of one machine do not need.
void prefer_shared_memory() {
  const bool has_choice =
      std::getenv("OMPI_MCA_pml") != nullptr || std::getenv("OMPI_MCA_btl") != nullptr;
  if (has_choice || launcher_says("LOCAL_SIZE") < launcher_says("SIZE")) return;
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self,vader", 0);
}

extern "C" void leave_late(int /*signal*/) {
  constexpr unsigned kSecondsToSave = 2;
  sleep(kSecondsToSave);
  _exit(kInterrupted);
}

}  // namespace

bool is_one_of_ranks() { return launcher_says("SIZE") > 1; }

std::unique_ptr<runtime::Communicator> join_ranks() {
  prefer_shared_memory();
  // Open MPI's own plug-ins look for its symbols in the global scope.
#ifdef SWARMFIT_OPEN_MPI
  dlopen(SWARMFIT_OPEN_MPI, RTLD_NOW | RTLD_GLOBAL);  // if this fails, so does the next
#endif
  void* module = dlopen("libswarmfit_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr) {
    throw MachineError(std::string("this swarmfit cannot run under mpirun; it was built without "
                                   "Open MPI, or that is missing here: ") +
                       dlerror());
  }
  const auto join = reinterpret_cast<runtime::JoinRanks>(dlsym(module, "swarmfit_join_ranks"));
  return std::unique_ptr<runtime::Communicator>(join(&interrupt_flag()));
}

std::string other_launcher_warning() {
  if (launcher_says("SIZE") > 0) return {};
  // MPICH and its kin set the first pair, and Slurm's srun sets the second.
  for (const auto& [size, rank] :
       {std::pair{"PMI_SIZE", "PMI_RANK"}, {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}}) {
    const int processes = number_in_environment(size);
    if (processes <= 1) continue;
    if (number_in_environment(rank) > 0) return {};
    return std::to_string(processes) +
           " processes were started, and each solves its whole job; only Open MPI's mpirun makes "
           "them share one";
  }
  return {};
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
  const int own = default_threads();
  cpu_set_t cores;
  const bool is_known = sched_getaffinity(getppid(), sizeof(cores), &cores) == 0;
  const int all = std::max(is_known ? within_container(CPU_COUNT(&cores)) : 0, own);
  settings.threads_alone = all;
  settings.threads = std::clamp(all / ranks, 1, own);
}

}  // namespace swarmfit::cli
