// What the program does differently when mpirun has started it.
#pragma once

#include <memory>
#include <string>

#include "problem/settings.hpp"
#include "runtime/communicator.hpp"

namespace swarmfit::cli {

// A process that runs alone loads nothing of MPI.
bool is_one_of_ranks();
// Throws MachineError.
std::unique_ptr<runtime::Communicator> join_ranks();

// Under a launcher other than Open MPI's, every process solves the whole job. This says so on the
// first of them, and is empty otherwise.
std::string other_launcher_warning();

// Both are 0 for a process that runs alone.
int own_rank();
int rank_on_machine();

// For every rank but the first. mpirun kills rank 0 as soon as another rank ends, so on Ctrl-C or
// SIGTERM the others wait while it saves.
void outlive_interrupts();

// Unless the job sets its threads, the ranks on a machine divide its cores.
void share_cores(Settings& settings);

}  // namespace swarmfit::cli
