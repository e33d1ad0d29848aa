// Chooses a job's kernel and the arrangement of its threads, from estimates of registers and
// latency.
#include "cuda/jit/layout.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "formula/program.hpp"
#include "portable/models/objectives.hpp"

namespace swarmfit::gpu {
namespace {

constexpr int kRegistersPerMultiprocessor = 65536;
constexpr int kMostRegisters = 240;
constexpr int kMostThreads = 1024;

int whole_warps(Index threads) { return static_cast<int>((threads + kWarp - 1) / kWarp * kWarp); }

int words_in(const Plan& plan) { return plan.precision == Precision::float32 ? 1 : 2; }

// A thread holds position, velocity, best and guide. Where the bounds cannot be constants it holds
// those three too.
int registers_for(const Plan& plan, const Shape& shape) {
  constexpr int kOtherNumbers = 28;
  const int arrays = shape.same_intervals || shape.lanes == 1 ? 4 : 7;
  return (arrays * kQuad * shape.quads_per_lane() + kOtherNumbers) * words_in(plan);
}

bool fits(const Plan& plan, const Gpu& gpu, const Shape& shape) {
  const int registers = registers_for(plan, shape);
  constexpr std::size_t kStaticShared = 1024;
  if (shape.kernel == Kernel::block && shape.form.row_size() > 1 << 16) return false;
  return shape.threads <= kMostThreads && registers <= kMostRegisters &&
         registers * shape.threads <= kRegistersPerMultiprocessor &&
         std::size_t{4} * words_in(plan) * shape.shared_size() + kStaticShared <= gpu.shared_memory;
}

// More lanes than this would have nothing to do.
int useful_lanes(const Shape& shape) {
  const int pieces = shape.form.observations > 0 || shape.gathers ? shape.form.terms : 0;
  const unsigned most = std::max(quads_in(shape.form.dimensions), pieces);
  return static_cast<int>(std::min<unsigned>(std::bit_ceil(most), kWarp));
}

// Puts several swarms in a block if that fills its warps clearly better. The first step must gain
// the most, because a shared block finds its leaders more slowly: see block.cuh.
int swarms_per_block(int particles) {
  const auto filled = [&](int swarms) {
    return static_cast<double>(swarms * particles) / whole_warps(Index{swarms} * particles);
  };
  constexpr int kMostPackedThreads = 160;
  constexpr double kFirstGain = 1.12;
  constexpr double kFurtherGain = 1.02;
  int best = 1;
  for (int swarms = 2; swarms * particles <= kMostPackedThreads; ++swarms) {
    if (filled(swarms) > filled(best) * (best == 1 ? kFirstGain : kFurtherGain)) best = swarms;
  }
  return best;
}

std::optional<Shape> block_shape(const Plan& plan, const Gpu& gpu, Shape shape) {
  if (plan.particles > kMostThreads) return std::nullopt;
  shape.kernel = Kernel::block;
  shape.particles = plan.particles;

  // One lane for each particle does the least work. But while the GPU has threads to spare, more
  // lanes make an iteration shorter. `length` estimates an iteration's cycles, which grow with the
  // warps that share each of a multiprocessor's four schedulers.
  constexpr double kThreadsToFillOne = 256;
  const double spare =
      gpu.multiprocessors * kThreadsToFillOne / static_cast<double>(plan.problem.rows);
  const auto length = [](const Shape& s) {
    const int terms = s.elementwise ? 0 : s.terms_per_lane() * (25 + s.form.constants);
    const int warps_per_scheduler = (s.threads + 127) / 128;
    return (100.0 + 100 * s.quads_per_lane() + terms + 2 * s.lanes) * (1 + 2 * warps_per_scheduler);
  };
  std::optional<Shape> chosen;
  for (shape.lanes = 1; shape.lanes <= kWarp; shape.lanes += shape.lanes < 8 ? 1 : shape.lanes) {
    const bool packs = shape.lanes == 1 && spare < plan.particles;
    shape.swarms = packs ? swarms_per_block(plan.particles) : 1;
    shape.threads = kWarp * ((plan.particles * shape.swarms - 1) / (kWarp / shape.lanes) + 1);
    const bool better = !chosen || (shape.threads <= spare && length(shape) < length(*chosen));
    if (better && fits(plan, gpu, shape)) chosen = shape;
  }
  return chosen;
}

// At most one block for each multiprocessor. Blocks of more than 512 threads lose more at their
// barriers than further lanes gain.
std::optional<Shape> grid_shape(const Plan& plan, const Gpu& gpu, Shape shape) {
  shape.kernel = Kernel::grid;
  const Index teams = (plan.particles - 1) / gpu.multiprocessors + 1;
  for (shape.lanes = useful_lanes(shape); shape.lanes >= 1; shape.lanes /= 2) {
    if (teams * shape.lanes > (shape.lanes == 1 ? kMostThreads : 512)) continue;
    shape.threads = std::max(whole_warps(teams * shape.lanes), 128);
    if (fits(plan, gpu, shape)) return shape;
  }
  return std::nullopt;
}

std::optional<Shape> stream_shape(const Plan& plan, const Gpu& gpu, Shape shape) {
  shape.kernel = Kernel::stream;
  // Two quads to a lane keep enough loads in flight.
  shape.lanes = static_cast<int>(std::min<unsigned>(
      std::bit_ceil<unsigned>((quads_in(shape.form.dimensions) + 1) / 2), kWarp));
  shape.threads = 256;
  return fits(plan, gpu, shape) ? std::optional(shape) : std::nullopt;
}

bool is_elementwise(const Problem& problem) {
  if (const auto& program = problem.formula.program) {
    // The elementwise kernels pass no tables to a term.
    return problem.form.stride == 0 && program->is_elementwise(problem.form.dimensions);
  }
  return visit_objective<float>(problem.form.kind,
                                [](auto tag) { return decltype(tag)::Type::kElementwise; });
}

// Equal bounds save registers. But a formula's kernel should serve any bounds, and a few
// dimensions have registers to spare.
bool has_same_intervals(const Problem& problem) {
  constexpr std::size_t kFewDimensions = 16;
  if (uploads_intervals(problem) && problem.axes.size() <= kFewDimensions) return false;
  return std::ranges::all_of(problem.axes, [&](const Range& axis) {
    return axis.lower == problem.axes[0].lower && axis.upper == problem.axes[0].upper;
  });
}

Shape general_shape(const Plan& plan) {
  const Problem& problem = plan.problem;
  const int dimensions = problem.form.dimensions;
  // Whole quads allow wide accesses, and are worth up to a quarter more memory.
  const int padded = kQuad * quads_in(dimensions);
  int pitch = padded - dimensions <= dimensions / 4 ? padded : dimensions;
  if (problem.is_black_box()) pitch = dimensions + 1;  // see KernelFunction
  return {.kernel = Kernel::general,
          .form = problem.form,
          .topology = plan.topology,
          .boundary = plan.boundary,
          .pitch = pitch,
          .particles = 0,
          .lanes = 1,
          .threads = 0,
          .swarms = 1,
          .same_intervals = has_same_intervals(problem),
          .elementwise = is_elementwise(problem),
          .gathers = problem.formula.program && problem.formula.program->gathers(),
          .counts_cycles = plan.count_cycles};
}

}  // namespace

std::optional<Shape> shape_for(Kernel kernel, const Plan& plan, const Gpu& gpu) {
  const Shape general = general_shape(plan);
  if (kernel == Kernel::general) return general;
  const auto& program = plan.problem.formula.program;
  if ((program && program->spans_curve) || general.form.dimensions > kWarp * kMostRegisters ||
      !plan.motion.has_one_guide() || plan.problem.is_black_box() || plan.problem.integration) {
    return std::nullopt;
  }
  if (kernel == Kernel::block) return block_shape(plan, gpu, general);
  if (plan.problem.rows > 1 || plan.topology != Topology::global || !gpu.launches_cooperatively)
    return std::nullopt;
  return kernel == Kernel::grid ? grid_shape(plan, gpu, general) : stream_shape(plan, gpu, general);
}

// A large batch needs several blocks on a multiprocessor to hide its latencies. The other kernels
// do better with one block that has all the registers.
int blocks_per_multiprocessor(const Plan& plan, const Shape& shape) {
  if (shape.kernel != Kernel::block || shape.lanes > 1) return 1;
  const int registers = std::clamp(registers_for(plan, shape) * 3 / 2, 128, 224);
  return std::max(kRegistersPerMultiprocessor / (registers * shape.threads), 1);
}

int polish_array_size(const Problem& problem, const FitProgram& program) {
  if (!program.equations) return program.lines->array_size;
  const int lines = program.equations->integration.programs.lines();
  return program.lines->array_size + problem.form.row_size() + lines * problem.form.stride;
}

int polish_lanes(const Problem& problem, const FitProgram& program) {
  // A warp pays for a long curve, or when there are too few curves to fill the GPU.
  constexpr int kLongCurve = 256;
  constexpr std::size_t kManyCurves = 4096;
  const int terms = problem.form.terms;
  if (problem.formula.program->spans_curve || program.equations) return kWarp;
  return terms >= kLongCurve || (terms >= kWarp && problem.rows < kManyCurves) ? kWarp : 1;
}

unsigned blocks_with_arrays(const Gpu& gpu, std::size_t tasks, std::size_t warps_in_block,
                            std::size_t numbers_of_block) {
  constexpr std::size_t kWarpsOfAMultiprocessor = 32;
  constexpr std::size_t kMostNumbers = 1 << 25;
  const std::size_t warps = std::min(tasks, kWarpsOfAMultiprocessor * gpu.multiprocessors);
  return static_cast<unsigned>(
      std::min((warps - 1) / warps_in_block, kMostNumbers / numbers_of_block) + 1);
}

Shape choose_shape(const Plan& plan, const Gpu& gpu) {
  // With more work than this in an iteration, many blocks and a barrier between them beat one
  // block.
  constexpr double kWorkInOneBlock = 2e5;
  const bool small = plan.iteration_work() <= kWorkInOneBlock;
  // Lanes would only repeat a loop that they cannot share, and the general kernel needs just one.
  const Shape general = general_shape(plan);
  if (!small && general.gathers && general.form.terms == 1) return general;
  for (const Kernel kernel :
       {small ? Kernel::block : Kernel::grid, Kernel::grid, Kernel::block, Kernel::stream}) {
    if (const std::optional<Shape> shape = shape_for(kernel, plan, gpu)) return *shape;
  }
  return general;
}

}  // namespace swarmfit::gpu
