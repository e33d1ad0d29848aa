// Runs tasks of very different lengths on a team of threads. A thread that finds no task left helps
// the others with their loops, so one long task does not leave the rest of the team idle.
#pragma once

#include <cstddef>
#include <functional>

namespace swarmfit::inline base {

// Starts the tasks in the order of their numbers. It passes on the first one's exception.
void run_tasks(std::size_t count, int threads, const std::function<void(std::size_t)>& task);

using LoopBody = std::function<void(std::size_t first, std::size_t last)>;

// Calls `body` on pieces of [0, count). Inside `run_tasks`, idle threads take some of the pieces.
// `work` is roughly the number of arithmetic operations in the whole loop.
void share_loop(std::size_t count, double work, const LoopBody& body);

}  // namespace swarmfit::inline base
