// The two workers that the pipeline puts between a chunk and its solver: one delivers the rows,
// and one hands the chunk to another rank.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>

#include "base/bytes.hpp"
#include "formats/row_text.hpp"
#include "runtime/communicator.hpp"
#include "runtime/crew.hpp"

namespace swarmfit::runtime {

// Printing or storing rows takes as long as solving them on a GPU does, so it is not left to the
// one thread that writes.
template <class Chunk>
class LocalWorker final : public Worker<Chunk> {
 public:
  LocalWorker(std::unique_ptr<Worker<Chunk>> solver, RowFormat format, RowStore* store)
      : solver_(std::move(solver)), format_(format), store_(store) {}

  Piece solve(Chunk& chunk) override {
    Piece piece = solver_->solve(chunk);
    piece.rows.printed = formats::print_rows(piece.rows, format_);
    if (store_ == nullptr || piece.size() == 0) return piece;
    store_->store(chunk.first, piece.rows);
    piece.rows = Table(piece.rows.rows());
    return piece;
  }

  Timing timing() override { return solver_->timing(); }

 private:
  std::unique_ptr<Worker<Chunk>> solver_;
  RowFormat format_;
  RowStore* store_;
};

// `serve_chunks` is its other half.
template <class Chunk>
class RemoteWorker final : public Worker<Chunk> {
 public:
  RemoteWorker(Communicator& communicator, int rank, RowFormat format, std::stop_token stop)
      : communicator_(communicator), rank_(rank), format_(format), stop_(std::move(stop)) {}

  Piece solve(Chunk& chunk) override {
    Piece piece;
    if (is_interrupted_) return piece;
    communicator_.send(rank_, to_bytes(format_, chunk));
    std::optional<std::string> bytes = communicator_.receive(rank_, stop_);
    is_interrupted_ = !bytes;
    if (bytes) from_bytes(*std::move(bytes), piece, piece.rows.printed);
    return piece;
  }

 private:
  Communicator& communicator_;
  int rank_;
  RowFormat format_;
  std::stop_token stop_;
  bool is_interrupted_ = false;
};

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
void serve_chunks(Worker<Chunk>& solver, Communicator& communicator) {
  serve<std::pair<RowFormat, Chunk>>(communicator, [&](auto& request) {
    Piece piece = solver.solve(request.second);
    std::string printed = formats::print_rows(piece.rows, request.first);
    return std::pair(std::move(piece), std::move(printed));
  });
}

}  // namespace swarmfit::runtime
