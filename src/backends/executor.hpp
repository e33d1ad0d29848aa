// Runs the stages before and after a chunk's searches on the device that searches it, and owns the
// memory that they work in. The name and the idea are those of Ginkgo's executors.
//
// A stage is a plain struct in portable/, which points into that memory. Its `run(row)` is called
// once for each row. If it `kHasTeams`, that is `run<Team>(row)`, and a GPU gives the row a warp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "base/ensure.hpp"
#include "base/median.hpp"
#include "base/parallel.hpp"
#include "cuda/stages.hpp"
#include "portable/numeric/solo_team.hpp"
#include "problem/settings.hpp"
#include "problem/table.hpp"

namespace swarmfit::backends {

// The team of a stage on the host.
struct HostTeam : SoloTeam {
  template <class F>
  static double median(int count, int /*finite*/, const F& f) {
    thread_local std::vector<double> values;
    values.resize(count);
    std::size_t kept = 0;
    for (int i = 0; i < count; ++i) kept += is_finite(values[kept] = f(i)) ? 1 : 0;
    return median_in_place(std::span(values).first(kept));
  }
};

// Only the thread that made it may use it. Whatever concerns a GPU throws MachineError.
class Executor {
 public:
  explicit Executor(Device device = {DeviceKind::cpu}, int threads = 1);

  [[nodiscard]] bool is_gpu() const { return gpu_ != nullptr; }
  [[nodiscard]] int threads() const { return threads_; }  // of the host

  // Gives up all that was allocated, for the next chunk.
  void clear();

  template <class T>
  T* allocate(std::size_t count) {
    return static_cast<T*>(allocate_bytes(count * sizeof(T)));
  }

  // Null if there are none. The host makes no copy, so the values must outlast their use.
  template <class Values>
  auto upload(const Values& values) -> const std::ranges::range_value_t<Values>* {
    if (std::empty(values)) return nullptr;
    if (!gpu_) return std::data(values);
    return static_cast<const std::ranges::range_value_t<Values>*>(
        gpu_->upload(std::as_bytes(std::span(values))));
  }

  // As float64. Only a GPU takes them, since the readers widen them for the host.
  const double* widen(const Elements& elements) {
    ensure(is_gpu(), "a GPU for numbers that no reader has decoded");
    return gpu_->widen(elements);
  }

  // `work` is for one row, as in `threads_for`.
  template <class Stage>
  void run(const Stage& stage, std::size_t rows, double work) {
    if (gpu_) return gpu::launch_stage(stage, rows);
    const int threads = threads_for(work * static_cast<double>(rows), threads_);
    in_parallel(rows, threads, [&](std::size_t first, std::size_t last) {
      const auto end = static_cast<int>(last);
      for (auto row = static_cast<int>(first); row < end; ++row) {
        if constexpr (Stage::kHasTeams) {
          stage.template run<HostTeam>(row);
        } else {
          stage.run(row);
        }
      }
    });
  }

  // The values are there after the next `wait`.
  template <class T>
  void download(const T* from, std::span<T> into) {
    if (gpu_) return gpu_->download(from, std::as_writable_bytes(into));
    std::copy_n(from, into.size(), into.begin());
  }
  void wait() {
    if (gpu_) gpu_->wait();
  }

  // Room for the numbers of a table.
  Cells allocate_cells(std::size_t rows, int columns) {
    return {allocate<double>(rows * columns), static_cast<long long>(rows), columns};
  }
  // A table for them, still without columns. They stay where they are if that is this GPU.
  [[nodiscard]] Table table_for(const Cells& cells, int gpu) const {
    return is_gpu() && gpu == device_.index ? Table(cells) : Table(cells.rows);
  }

  // Into its columns of numbers, if it keeps any on the host.
  void download(const Cells& cells, Table& table);

 private:
  void* allocate_bytes(std::size_t bytes);

  Device device_;
  int threads_;
  std::unique_ptr<gpu::StageMemory> gpu_;
  std::vector<std::vector<double>> blocks_;  // of the host
  std::size_t used_blocks_ = 0;
};

}  // namespace swarmfit::backends
