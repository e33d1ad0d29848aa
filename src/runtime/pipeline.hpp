// Takes a job of many problems through in chunks: read, solve, save, write. Memory then depends on
// the size of a chunk, and not on that of the job.
//
// The calling thread deals the chunks out, and writes their rows in the order of the input. Workers
// and other ranks each take a chunk from its file to its printed rows, so that every stage overlaps
// with every other. Without workers, the calling thread solves its own share.
#pragma once

#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <future>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "problem/doubt.hpp"
#include "problem/plan.hpp"
#include "runtime/context.hpp"
#include "runtime/workers.hpp"

namespace swarmfit::runtime {

// As a worker it is the calling thread's, which alone can be traced and saved in flight. A chunk
// has the number of its `first` problem.
template <class Chunk>
class ChunkedJob : public Worker<Chunk> {
 public:
  // The next chunk, of at most that many problems. False after the last. It should leave the
  // reading of numbers to `solve`.
  virtual bool read(std::size_t most, Chunk& chunk) = 0;
  // On rank 0, in the order of the input.
  virtual void write(Chunk& chunk, const Piece& piece) = 0;
  // For a job that asks for workers. It is called on each one's thread.
  virtual std::unique_ptr<Worker<Chunk>> make_worker(const Context& /*context*/) { return {}; }
};

// At most `most` problems, and such that the last turn has a full chunk for each rank too.
inline std::size_t even_chunk_size(std::size_t most, std::size_t total, std::size_t ranks) {
  if (ranks == 1 || total == 0) return most;
  const std::size_t turns = (total - 1) / (most * ranks) + 1;
  return (total - 1) / (turns * ranks) + 1;
}

template <class Chunk>
class Pipeline {
 public:
  // `problems` is the expected number in the whole job.
  Pipeline(ChunkedJob<Chunk>& job, const Context& context, std::size_t chunk_size,
           std::size_t problems, Workers workers = {})
      : job_(job),
        context_(context),
        chunk_size_(chunk_size),
        problems_(problems),
        workers_(workers),
        slots_((workers.count > 0 ? kChunksOfAWorker * workers.count : 1) +
               (context.ranks() - 1) * (workers.count > 0 ? kChunksOfAWorker : 1)) {
    of_workers_.observer.interrupt = context.observer.interrupt;
    of_workers_.row_store = context.row_store;
  }

  // Returns false if an interrupt cut the job short. Columns that a saved piece lacks stay empty.
  bool run(const Table& columns) {
    if (context_.checkpoint != nullptr && !replay_pieces(columns)) return false;
    hire();
    while (deal(), written_ < dealt_) {
      if (!write_oldest()) return false;
    }
    if (context_.checkpoint != nullptr) context_.checkpoint->save();
    const std::string warning = doubts_.warning();
    if (context_.observer.warn && !warning.empty()) context_.observer.warn(warning);
    return true;
  }

  // Adds the workers' mean times to those of the calling thread, since they ran side by side.
  void add_timing(Timing& own) {
    if (workers_.count > 0) own.add_phases(crew_.dismiss(), 1.0 / workers_.count);
  }

 private:
  // One in hand, and one that waits for an older chunk to be written.
  static constexpr int kChunksOfAWorker = 2;

  struct Slot {
    Chunk chunk;
    std::future<Piece> piece;  // none for a chunk of the calling thread's
  };

  // Writes the pieces that earlier runs finished. False if an interrupt came.
  bool replay_pieces(const Table& columns) {
    Chunk& chunk = slots_[0].chunk;
    while (std::optional<Piece> piece = context_.checkpoint->next_piece()) {
      piece->rows.take_columns_of(columns);
      job_.read(piece->size(), chunk);
      job_.write(chunk, *piece);
      count(*piece);
      context_.offer_save();
      if (context_.observer.is_interrupted()) return false;
    }
    return true;
  }

  void hire() {
    if (workers_.count > 1) keep_freed_blocks();
    for (int rank = 1; rank < context_.ranks(); ++rank) {
      crew_.add([this, rank](const std::stop_token& stop) {
        return std::make_unique<RemoteWorker<Chunk>>(*context_.communicator, rank,
                                                     context_.row_format, stop);
      });
    }
    for (int worker = 0; worker < workers_.count; ++worker) {
      crew_.add([this](const std::stop_token& /*stop*/) {
        omp_set_num_threads(workers_.threads);
        return std::make_unique<LocalWorker<Chunk>>(job_.make_worker(of_workers_),
                                                    context_.row_format, context_.row_store);
      });
    }
  }

  // Fills the free slots.
  void deal() {
    for (; has_more_ && dealt_ - written_ < slots_.size(); ++dealt_) {
      Slot& slot = slots_[dealt_ % slots_.size()];
      const bool resumes =
          dealt_ == 0 && context_.checkpoint != nullptr && context_.checkpoint->resumed();
      // A chunk that was open keeps its size, which other threads or ranks might have changed.
      has_more_ =
          job_.read(resumes ? context_.checkpoint->resumed().value().efforts.size() : chunk_size_,
                    slot.chunk);
      if (!has_more_) return;
      const bool is_own = workers_.count == 0 ? dealt_ % slots_.size() == 0
                                              : resumes || (dealt_ == 0 && context_.observer.trace);
      if (!is_own) slot.piece = crew_.give(slot.chunk);
    }
  }

  // False if an interrupt left it unfinished.
  bool write_oldest() {
    Slot& slot = slots_[written_++ % slots_.size()];
    const Piece piece = slot.piece.valid() ? wait_for(slot.piece) : job_.solve(slot.chunk);
    if (piece.size() == 0) {
      context_.offer_save();
      return false;
    }
    if (context_.checkpoint != nullptr) context_.checkpoint->add_piece(piece);
    {
      // Workers keep the cores busy, and more threads would only wait for each other.
      const ThreadCount threads(workers_.count > 0 ? std::optional(1) : std::nullopt);
      job_.write(slot.chunk, piece);
    }
    count(piece);
    report();
    return true;
  }

  void count(const Piece& piece) {
    done_ += piece.size();
    for (std::size_t i = 0; i < piece.size(); ++i) {
      doubts_.add(piece.doubts.empty() ? Doubt::none : piece.doubts[i]);
    }
  }

  Piece wait_for(std::future<Piece>& piece) {
    constexpr std::chrono::milliseconds kPollEvery(20);
    while (piece.wait_for(kPollEvery) == std::future_status::timeout) {
      report();
      context_.offer_save();
    }
    return piece.get();
  }

  // The calling thread's own solver reports for itself.
  void report() const {
    if (workers_.count == 0 || !context_.observer.progress) return;
    context_.observer.progress(static_cast<double>(done_) /
                               static_cast<double>(std::max(problems_, done_)));
  }

  ChunkedJob<Chunk>& job_;
  const Context& context_;
  Context of_workers_;
  std::size_t chunk_size_;
  std::size_t problems_;
  Workers workers_;

  std::vector<Slot> slots_;  // a ring, which the crew's threads point into
  Crew<Chunk> crew_;
  DoubtTally doubts_;
  bool has_more_ = true;
  std::size_t dealt_ = 0;    // chunks
  std::size_t written_ = 0;  // chunks
  std::size_t done_ = 0;     // problems
};

}  // namespace swarmfit::runtime
