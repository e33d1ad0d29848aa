// Tasks and their results between the ranks of a communicator, and a batch as a series of such
// tasks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/bytes.hpp"
#include "search/solver.hpp"

namespace swarmfit::runtime {

// Rank i does `work(tasks[i], results[i])`. Returns how many results there are: all, unless an
// interrupt ended the wait. The first task needs no communicator and no copies.
template <class Task, class Result, class Work>
std::size_t share_out(Communicator* communicator, std::span<const Task> tasks,
                      std::vector<Result>& results, const Work& work) {
  results.resize(std::max(results.size(), tasks.size()));
  for (int rank = 1; rank < std::ssize(tasks); ++rank)
    communicator->send(rank, to_bytes(tasks[rank]));
  work(tasks[0], results[0]);
  for (int rank = 1; rank < std::ssize(tasks); ++rank) {
    std::optional<std::string> bytes = communicator->receive(rank);
    if (!bytes) return rank;
    from_bytes(*std::move(bytes), results[rank]);
  }
  return tasks.size();
}

// The other ranks' side of `share_out`, until they get an empty message.
template <class Task, class Result, class Work>
void take_tasks(Communicator& communicator, const Work& work) {
  Task task;
  Result result;
  for (std::string bytes; !(bytes = communicator.receive(0).value_or("")).empty();) {
    from_bytes(std::exchange(bytes, {}), task);
    work(task, result);
    communicator.send(0, to_bytes(result));
  }
}

// At most `most` rows, and such that the last round has a full piece for each rank too.
inline std::size_t piece_size(std::size_t most, std::size_t total,
                              const search::Observer& observer) {
  if (observer.communicator == nullptr || total == 0) return most;
  const std::size_t rounds = (total - 1) / (most * observer.ranks()) + 1;
  return (total - 1) / (rounds * observer.ranks()) + 1;
}

// Takes a batch from start to end in pieces: first those in the checkpoint, then a new one for each
// rank at a time. Returns false if an interrupt cut it short. `Batch` has
//
//   bool next(Task&, std::size_t rows)       the next piece's task; false after the last
//   void solve(const Task&, Piece&)          on any rank; an interrupt leaves `Piece::size()` 0
//   void deliver(const Task&, Piece&)        on the leader, in order
template <class Batch>
bool work_through(Batch& batch, std::size_t rows_in_a_piece, const search::Observer& observer) {
  using Task = typename Batch::Task;
  using Piece = typename Batch::Piece;
  std::vector<Task> tasks(observer.ranks());
  std::vector<Piece> pieces(observer.ranks());
  checkpoint::Checkpoint* const checkpoint = observer.checkpoint;

  while (checkpoint != nullptr) {
    std::optional<std::string> bytes = checkpoint->next_piece();
    if (!bytes) break;
    from_bytes(*std::move(bytes), pieces[0]);
    batch.next(tasks[0], pieces[0].size());
    batch.deliver(tasks[0], pieces[0]);
    observer.offer_save();
    if (observer.is_interrupted()) return false;
  }
  for (;;) {
    std::size_t count = 0;
    while (count < tasks.size() && batch.next(tasks[count], rows_in_a_piece)) ++count;
    if (count == 0) break;
    const std::size_t done =
        share_out<Task>(observer.communicator, {tasks.data(), count}, pieces,
                        [&](const Task& task, Piece& piece) { batch.solve(task, piece); });
    for (std::size_t i = 0; i < count; ++i) {
      if (i == done || pieces[i].size() == 0) {
        observer.offer_save();
        return false;
      }
      if (checkpoint != nullptr) checkpoint->add_piece(to_bytes(pieces[i]));
      batch.deliver(tasks[i], pieces[i]);
    }
  }
  if (checkpoint != nullptr) checkpoint->save();
  return true;
}

// The other ranks' side of `work_through`.
template <class Batch>
void assist_with(Batch& batch, Communicator& communicator) {
  using Task = typename Batch::Task;
  using Piece = typename Batch::Piece;
  take_tasks<Task, Piece>(communicator,
                          [&](const Task& task, Piece& piece) { batch.solve(task, piece); });
}

}  // namespace swarmfit::runtime
