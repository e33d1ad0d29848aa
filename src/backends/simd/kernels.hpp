// The border between code for any CPU and code for one instruction set. Only plain data and
// function pointers cross it.
#pragma once

#include <cstddef>

#include "formula/instruction.hpp"
#include "portable/methods/minima.hpp"
#include "portable/methods/motion.hpp"
#include "portable/methods/ranking.hpp"
#include "portable/methods/rows.hpp"
#include "portable/models/objective.hpp"

namespace swarmfit::pose {
struct Polish;
}

namespace swarmfit::backends::simd {

// A lane is a particle, and a tile is one vector's worth of particles. A tile holds, for each
// dimension, a vector of each of these.
enum Field : unsigned char { kPosition, kVelocity, kBest, kFields };

template <class Real>
struct SwarmView {
  Form form;
  Motion<Real> motion;
  Topology topology;
  Boundary boundary;
  int particles;
  Stream stream;
  const formula::Code* code;
  const Interval<Real>* intervals;
  const Real* constants;
  const Real* row;
  Real* leader;
  Real* tiles;
  Real* best_costs;  // for each particle, in whole tiles
  Real* costs;       // the same for the current positions

  [[nodiscard]] SWARMFIT_MATH bool reads_only_leader() const {
    return topology == Topology::global && motion.has_one_guide();
  }
};

struct Tiles {
  int first;
  int last;
};

// Each of these returns the better of the leader so far and the best particle in its tiles.
template <class Real>
struct SearchKernels {
  int lanes;
  Candidate<Real> (*start)(const SwarmView<Real>&, Tiles);
  // Moves and evaluates. If particles read each other's bests, those must not change until all have
  // moved, so a later call of `remember` updates them.
  Candidate<Real> (*step)(const SwarmView<Real>&, Tiles, int iteration, int last_leader,
                          Candidate<Real> leader);
  Candidate<Real> (*remember)(const SwarmView<Real>&, Tiles, Candidate<Real> leader);
};

struct FaceJob {
  const Form* form;
  const pose::Polish* settings;
  const double* constants;
  const double* row;
  const double* particle;
  int evaluations;
  double* record;
};

// A point in each lane. Their coordinates are `pitch` numbers apart.
template <class Real>
struct PackOfPoints {
  const Real* coordinates;
  std::ptrdiff_t pitch;
  const Real* shared;
  const Real* row;
  bool has_row_for_each = false;  // if so, each entry of the row is a pack
};

struct DataJob {
  const formula::Code* code;
  const double* point;
  const double* shared;
  const double* row;
  int columns;  // of [J r]; a point may have several rows of it
};

// What a pack of particles descends on. The scratch is aligned to a cache line.
template <class Real>
struct MeritPack {
  const formula::Code* code;
  MeritForm form;
  const UnitAxis<Real>* axes;
  void* scratch;
};

// One epoch for one pack of particles, from `first` on.
template <class Real>
struct MinimaJob {
  MeritPack<Real> pack;
  const MinimaRules* rules;
  Population last;
  Population next;
  int first;
};

// One thread's part in a batch of rows. It takes `grain` tasks at a time, and counts them in
// `taken`, which all threads share.
struct RowsJob {
  MeritPack<double> pack;
  const RowBatch* batch;
  int* taken;
  int grain;
};

// The scratch of a `MeritPack`. It belongs to the calling thread, until that thread's next call.
void* descent_scratch(const MeritForm& form);

// Memory of the calling thread, aligned to a cache line. It is valid until that thread's next call.
void* thread_scratch(std::size_t bytes);

// For the operations of the C library and the special functions.
float library_function(Op op, float x);
double library_function(Op op, double x);

struct Kernels {
  const char* name;
  SearchKernels<float> (*float32)(ObjectiveKind);
  SearchKernels<double> (*float64)(ObjectiveKind);
  // Adds to `costs`, which has a pack for each output.
  void (*formula_costs)(const formula::Code&, const PackOfPoints<double>&, double* costs);
  // For the polishes in apps/: see pose::Polisher and fit::CurveLines.
  void (*polish_face)(const FaceJob&);
  double (*fit_lines)(const DataJob&, double* normal, double* lines, int pitch);
  void (*minima_float32)(const MinimaJob<float>&);
  void (*minima_float64)(const MinimaJob<double>&);
  void (*search_rows)(const RowsJob&);
};

namespace baseline {
extern const Kernels kKernels;
}
namespace avx2 {
extern const Kernels kKernels;
}
namespace avx512 {
extern const Kernels kKernels;
}

}  // namespace swarmfit::backends::simd
