// What a solver hands to the outside: a table that arrives in blocks, and timings.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "problem/table.hpp"

namespace swarmfit::inline problem {

enum class RowFormat : std::uint8_t { none, csv, json };

// A sink in memory that knows its size. Workers store their blocks in it themselves.
class RowStore {
 public:
  virtual ~RowStore() = default;
  // On any thread, and in any order. The sink's `write` follows, with a block that has no columns.
  virtual void store(std::size_t first_row, const Table& block) = 0;
  // The GPU that it keeps its numbers on, or -1.
  [[nodiscard]] virtual int gpu() const = 0;
};

// Where results go. Every block has the columns of the table that `begin` was given.
class ResultSink {
 public:
  virtual ~ResultSink() = default;
  virtual void begin(const Table& no_rows) = 0;
  virtual void write(const Table& block) = 0;
  // How it prints rows, so that workers can do that for it.
  [[nodiscard]] virtual RowFormat row_format() const { return RowFormat::none; }
  virtual RowStore* row_store() { return nullptr; }
};

struct Timing {
  double total_ms = 0;
  double setup_ms = 0;
  double compile_ms = 0;  // the part of that spent compiling kernels, or finding them in the cache
  double upload_ms = 0;
  double search_ms = 0;
  double polish_ms = 0;
  double download_ms = 0;
  double per_iteration_us = 0;

  // An iteration's mean clock cycles in a GPU kernel's first block, if they were counted.
  double move_cycles = 0;
  double evaluate_cycles = 0;
  double reduce_cycles = 0;

  // Adds that share of the other's work on a device.
  void add_phases(const Timing& other, double share = 1) {
    for (double Timing::* phase :
         {&Timing::setup_ms, &Timing::upload_ms, &Timing::search_ms, &Timing::polish_ms,
          &Timing::download_ms, &Timing::per_iteration_us}) {
      this->*phase += share * other.*phase;
    }
  }
};

// The timings that results show.
inline constexpr std::array<std::pair<const char*, double Timing::*>, 8> kTimingNames{
    {{"total_ms", &Timing::total_ms},
     {"setup_ms", &Timing::setup_ms},
     {"compile_ms", &Timing::compile_ms},
     {"upload_ms", &Timing::upload_ms},
     {"search_ms", &Timing::search_ms},
     {"polish_ms", &Timing::polish_ms},
     {"download_ms", &Timing::download_ms},
     {"per_iteration_us", &Timing::per_iteration_us}}};

}  // namespace swarmfit::inline problem
