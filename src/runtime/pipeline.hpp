// Takes a job of many problems through in chunks: read, solve, save, write. Memory then depends on
// the size of a chunk, and not on that of the job. MPI ranks take a chunk each.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/bytes.hpp"
#include "runtime/context.hpp"

namespace swarmfit::runtime {

using checkpoint::Piece;

template <class Chunk>
class ChunkedJob {
 public:
  virtual ~ChunkedJob() = default;

  // The next chunk, of at most that many problems. False after the last.
  virtual bool read(std::size_t most, Chunk& chunk) = 0;
  // On any rank. An interrupt may leave the piece empty.
  virtual Piece solve(const Chunk& chunk) = 0;
  // On rank 0, in the order of the input.
  virtual void write(const Chunk& chunk, const Piece& piece) = 0;
};

// At most `most` problems, and such that the last turn has a full chunk for each rank too.
inline std::size_t even_chunk_size(std::size_t most, std::size_t total, std::size_t ranks) {
  if (ranks == 1 || total == 0) return most;
  const std::size_t turns = (total - 1) / (most * ranks) + 1;
  return (total - 1) / (turns * ranks) + 1;
}

// Writes the pieces that earlier runs finished. False if an interrupt came.
template <class Chunk>
bool replay_pieces(ChunkedJob<Chunk>& job, const Table& columns, const Context& context) {
  Chunk chunk;
  while (std::optional<Piece> piece = context.checkpoint->next_piece()) {
    piece->rows.take_columns_of(columns);
    job.read(piece->size(), chunk);
    job.write(chunk, *piece);
    context.offer_save();
    if (context.observer.is_interrupted()) return false;
  }
  return true;
}

// Returns false if an interrupt cut the job short. Columns that a saved piece lacks stay empty.
template <class Chunk>
bool run_chunks(ChunkedJob<Chunk>& job, std::size_t chunk_size, const Table& columns,
                const Context& context) {
  checkpoint::Checkpoint* const checkpoint = context.checkpoint;
  if (checkpoint != nullptr && !replay_pieces(job, columns, context)) return false;
  std::vector<Chunk> chunks(context.ranks());
  for (;;) {
    // A chunk that was open keeps its size, which other threads or ranks might have changed.
    const bool resumes = checkpoint != nullptr && checkpoint->resumed();
    if (!job.read(resumes ? checkpoint->resumed().value().efforts.size() : chunk_size, chunks[0]))
      break;
    int ranks = 1;
    for (; ranks < context.ranks() && job.read(chunk_size, chunks[ranks]); ++ranks) {
      context.communicator->send(ranks, to_bytes(chunks[ranks]));
    }
    for (int rank = 0; rank < ranks; ++rank) {
      Piece piece;
      if (rank == 0) {
        piece = job.solve(chunks[0]);
      } else if (std::optional<std::string> bytes = context.communicator->receive(rank)) {
        from_bytes(*std::move(bytes), piece);
      }
      if (piece.size() == 0) {
        context.offer_save();
        return false;
      }
      if (checkpoint != nullptr) checkpoint->add_piece(piece);
      job.write(chunks[rank], piece);
    }
  }
  if (checkpoint != nullptr) checkpoint->save();
  return true;
}

// The part of the other ranks: they answer each request of rank 0 until it sends an empty one.
template <class Request>
void serve(Communicator& communicator, const auto& answer) {
  for (std::string bytes; !(bytes = communicator.receive(0).value_or("")).empty();) {
    Request request;
    from_bytes(std::exchange(bytes, {}), request);
    communicator.send(0, to_bytes(answer(request)));
  }
}

template <class Chunk>
void serve_chunks(ChunkedJob<Chunk>& job, Communicator& communicator) {
  serve<Chunk>(communicator, [&](const Chunk& chunk) { return job.solve(chunk); });
}

}  // namespace swarmfit::runtime
