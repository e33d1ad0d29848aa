// An iteration as four launches: move, evaluate, find the best of each segment, update the leaders.
#include "cuda/kernels/general.hpp"

#include <curand_kernel.h>

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

#include "cuda/kernels/evaluate.cuh"
#include "cuda/runtime/check.hpp"
#include "portable/methods/learning.hpp"
#include "portable/models/objectives.hpp"

namespace swarmfit::gpu {
namespace {

constexpr int kThreads = Evaluation::kThreads;

// The particle-dimension that a thread moves.
struct Element {
  Index swarm;
  int particle;
  int dimension;
  Index at;

  template <class Real>
  __device__ explicit Element(const Batch<Real>& batch) {
    const Index owner = thread_number() / batch.form.dimensions;
    dimension = static_cast<int>(thread_number() - owner * batch.form.dimensions);
    swarm = owner / batch.particles;
    particle = static_cast<int>(owner - swarm * batch.particles);
    at = owner * batch.pitch + dimension;
  }

  // cuRAND's state is rebuilt for each draw. Storing it would be most of the memory traffic.
  [[nodiscard]] __device__ Uint32 draw(const Stream& stream, Uint32 round) const {
    const Seed block = static_cast<Seed>(dimension / kQuad) << 32U | round;
    curandStatePhilox4_32_10_t state;
    curand_init(stream.seed, static_cast<Seed>(stream.row) << 32U | particle,
                block * kQuad + dimension % kQuad, &state);
    return curand(&state);
  }
};

template <class From, class To>
__global__ void convert_numbers(const From* from, To* to, Index count) {
  if (thread_number() < count) to[thread_number()] = static_cast<To>(from[thread_number()]);
}

template <class Real>
__global__ void gather_rows(const Picks picked, int row_size, Index count, double* wide_rows,
                            Real* rows) {
  const Index i = thread_number();
  if (i >= count) return;
  const Index row = i / row_size;
  const Index place = i % row_size;
  const bool has_head = place < picked.head_size;
  const double head = has_head ? picked.heads[row * picked.head_size + place] : not_a_number();
  wide_rows[i] = is_number(head) ? head : picked.rows[Index{picked.picks[row]} * row_size + place];
  rows[i] = static_cast<Real>(wide_rows[i]);
}

template <class Real>
__global__ void reset_progress(const Batch<Real> batch, const int* limits) {
  const Index swarm = thread_number();
  if (swarm < batch.swarms) batch.progress[swarm] = Progress<Real>::fresh(limits[swarm]);
}

template <class Real>
__global__ void scatter_particles(const Batch<Real> batch) {
  const Element element(batch);
  if (!takes_part(batch, element.swarm)) return;
  const Stream stream = batch.stream(element.swarm);
  const auto start =
      scatter<Real>(batch.intervals[element.dimension], element.draw(stream, kPositionRound),
                    element.draw(stream, kVelocityRound));
  batch.position[element.at] = start.position;
  batch.velocity[element.at] = start.velocity;
  batch.best[element.at] = start.position;
  if (element.dimension == 0) {
    batch.best_cost[element.swarm * batch.particles + element.particle] = infinity<Real>();
  }
}

template <class Real>
__global__ void move_particles(const Batch<Real> batch) {
  const Element element(batch);
  if (!takes_part(batch, element.swarm)) return;
  const Progress<Real>& progress = batch.progress[element.swarm];
  const int iteration = progress.iteration + 1;
  const Real* best_costs = batch.best_cost + element.swarm * batch.particles;
  const SwarmStep step{batch.topology, batch.particles, batch.stream(element.swarm), iteration};
  const Interval<Real> interval = batch.intervals[element.dimension];
  const Coordinate<Real> now{batch.position[element.at], batch.velocity[element.at]};
  const Uint32 word = element.draw(step.stream, round_of(iteration));
  const auto best_of = [&](Index particle) {
    return batch.best[element.at + (particle - element.particle) * batch.pitch];
  };
  const int leader = progress.leader.particle;
  const Coordinate<Real> next =
      batch.motion.has_one_guide()
          ? move<Real>(batch.motion, batch.motion.inertia(iteration), batch.boundary, interval, now,
                       best_of(element.particle),
                       best_of(Neighbourhood(step, element.particle).guide(best_costs, leader)),
                       word)
          : Learner<Real>(step, batch.motion, element.particle, leader, best_costs)
                .move(batch.boundary, interval, now, element.dimension, word, best_of);
  batch.position[element.at] = next.position;
  batch.velocity[element.at] = next.velocity;
}

// Reads the cost that a black box's kernel has written behind the point. Minus infinity must not
// win.
template <class Real>
struct BlackBoxCost {
  using Tally = Sum<Real>;

  Real cost;

  __device__ BlackBoxCost(const Form& form, const Real* /*row*/, const Real* x)
      : cost(isinf(x[form.dimensions]) ? infinity<Real>() : x[form.dimensions]) {}

  __device__ static Tally term(const Real* /*x*/, int /*i*/, Strided<Real> /*constants*/,
                               Strided<Real> /*observed*/) {
    return {};
  }
  __device__ Real finish(const Real* /*x*/, const Tally& /*tally*/) const { return cost; }
};

template <class Real, class CostFunction>
__global__ void evaluate_built_in(const Batch<Real> batch, int lanes) {
  evaluate_particles<Real, CostFunction>(batch, lanes);
}

// A block for each segment of each swarm.
template <class Real>
__global__ void find_segment_bests(const Batch<Real> batch, Candidate<Real>* bests) {
  const int segments = General<Real>::segments(batch.particles);
  const Index swarm = blockIdx.x / segments;
  if (!takes_part(batch, swarm)) return;
  const int first = static_cast<int>(blockIdx.x % segments) * General<Real>::kSegment;
  const int count = min(General<Real>::kSegment, batch.particles - first);
  auto best = Candidate<Real>::none();
  for (auto i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x)) {
    best = better(best, {batch.best_cost[swarm * batch.particles + first + i], first + i});
  }
  best = block_best(best);
  if (threadIdx.x == 0) bests[blockIdx.x] = best;
}

// A block for each swarm.
template <class Real>
__global__ void update_leaders(const Batch<Real> batch, const Candidate<Real>* bests) {
  const Index swarm = blockIdx.x;
  if (!takes_part(batch, swarm)) return;
  const int segments = General<Real>::segments(batch.particles);
  auto leader = Candidate<Real>::none();
  for (Index i = threadIdx.x; i < segments; i += blockDim.x) {
    leader = better(leader, bests[swarm * segments + i]);
  }
  leader = block_best(leader);
  const Real* best = batch.best + (swarm * batch.particles + leader.particle) * batch.pitch;
  for (Index d = threadIdx.x; d < batch.form.dimensions; d += blockDim.x) {
    batch.leaders[swarm * batch.pitch + d] = best[d];
  }
  if (threadIdx.x == 0) batch.progress[swarm].finish_iteration(leader, batch.stop);
}

unsigned blocks_for(Index threads, int block = kThreads) {
  return static_cast<unsigned>((threads - 1) / block + 1);
}

unsigned threads_for(int items) {
  return std::clamp<unsigned>(std::bit_ceil<unsigned>(items), kWarp, kThreads);
}

template <class Real>
void select_leaders(Batch<Real> batch, const Evaluation& evaluation, Candidate<Real>* bests,
                    cudaStream_t stream) {
  // The number of lanes sets the order of a sum, so it must not depend on the size of the batch.
  int pieces = std::min(std::max(batch.form.dimensions, batch.form.terms / 64), batch.form.terms);
  if constexpr (std::is_same_v<Real, double>) {
    if (evaluation.black_box) {
      evaluation.black_box(batch.position, batch.pitch, batch.particles, stream);
      pieces = batch.form.dimensions;
    }
  }
  if (evaluation.integrates) pieces = 1;
  auto lanes = static_cast<int>(std::min<unsigned>(std::bit_floor<unsigned>(pieces), kWarp));
  const Index threads = static_cast<Index>(batch.swarms) * batch.particles * lanes;
  std::array<void*, 2> arguments{&batch, &lanes};
  void* scratch = evaluation.scratch;
  if (scratch != nullptr) arguments[1] = static_cast<void*>(&scratch);
  const int block = evaluation.integrates ? Evaluation::kThreadsThatIntegrate : kThreads;
  const unsigned blocks =
      scratch != nullptr ? evaluation.scratch_blocks : blocks_for(threads, block);
  SWARMFIT_CUDA(cudaLaunchKernel(evaluation.kernel, blocks, block, arguments.data(), 0, stream));

  const int segments = General<Real>::segments(batch.particles);
  find_segment_bests<<<batch.swarms * segments, threads_for(batch.particles), 0, stream>>>(batch,
                                                                                           bests);
  SWARMFIT_CUDA(cudaGetLastError());
  const unsigned per_swarm = threads_for(std::max(segments, batch.form.dimensions));
  update_leaders<<<batch.swarms, per_swarm, 0, stream>>>(batch, bests);
  SWARMFIT_CUDA(cudaGetLastError());
}

template <class Real>
unsigned element_blocks(const Batch<Real>& batch) {
  return blocks_for(static_cast<Index>(batch.swarms) * batch.particles * batch.form.dimensions);
}

template <class... Kernels>
void load(Kernels... kernels) {
  cudaFuncAttributes attributes{};
  (SWARMFIT_CUDA(cudaFuncGetAttributes(&attributes, kernels)), ...);
}

}  // namespace

template <class Real>
KernelHandle General<Real>::evaluator(ObjectiveKind kind) {
  if (kind == ObjectiveKind::black_box) {
    return reinterpret_cast<KernelHandle>(&evaluate_built_in<Real, BlackBoxCost<Real>>);
  }
  return visit_objective<Real>(kind, [](auto tag) {
    return reinterpret_cast<KernelHandle>(&evaluate_built_in<Real, typename decltype(tag)::Type>);
  });
}

template <class Real>
void General<Real>::preload(KernelHandle evaluator) {
  load(convert_numbers<double, Real>, convert_numbers<Real, double>, reset_progress<Real>,
       scatter_particles<Real>, move_particles<Real>, evaluator, find_segment_bests<Real>,
       update_leaders<Real>);
}

template <class From, class To>
void convert(const From* from, To* to, Index count, cudaStream_t stream) {
  if (count == 0) return;
  convert_numbers<<<blocks_for(count), kThreads, 0, stream>>>(from, to, count);
  SWARMFIT_CUDA(cudaGetLastError());
}

template <class Real>
void General<Real>::gather(const Batch<Real>& batch, const Picks& picked, double* wide_rows,
                           Real* rows, cudaStream_t stream) {
  const Index count = Index{batch.swarms} * batch.form.row_size();
  gather_rows<<<blocks_for(count), kThreads, 0, stream>>>(picked, batch.form.row_size(), count,
                                                          wide_rows, rows);
  SWARMFIT_CUDA(cudaGetLastError());
}

template <class Real>
void General<Real>::start(const Batch<Real>& batch, const Evaluation& evaluation, const int* limits,
                          Candidate<Real>* bests, cudaStream_t stream) {
  reset_progress<<<blocks_for(batch.swarms), kThreads, 0, stream>>>(batch, limits);
  SWARMFIT_CUDA(cudaGetLastError());
  scatter_particles<<<element_blocks(batch), kThreads, 0, stream>>>(batch);
  SWARMFIT_CUDA(cudaGetLastError());
  select_leaders(batch, evaluation, bests, stream);
}

template <class Real>
void General<Real>::iterate(const Batch<Real>& batch, const Evaluation& evaluation,
                            Candidate<Real>* bests, cudaStream_t stream) {
  move_particles<<<element_blocks(batch), kThreads, 0, stream>>>(batch);
  SWARMFIT_CUDA(cudaGetLastError());
  select_leaders(batch, evaluation, bests, stream);
}

template void convert(const double*, float*, Index, cudaStream_t);
template void convert(const float*, double*, Index, cudaStream_t);
template void convert(const double*, double*, Index, cudaStream_t);
template struct General<float>;
template struct General<double>;

}  // namespace swarmfit::gpu
