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

// Position, velocity, best and guide, their bounds unless those are operands, and the rest.
int registers_for(const Plan& plan, const Shape& shape) {
  const int arrays = shape.same_intervals || shape.lanes == 1 ? 4 : 7;
  return (arrays * kQuad * shape.quads_per_lane() + 28) * words_in(plan);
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
  const int pieces = shape.form.observations > 0 ? shape.form.terms : 0;
  const unsigned most = std::max(quads_in(shape.form.dimensions), pieces);
  return static_cast<int>(std::min<unsigned>(std::bit_ceil(most), kWarp));
}

// Packs swarms together where that fills the warps clearly better. It is not free: see block.cuh.
int swarms_per_block(int particles) {
  const auto filled = [&](int swarms) {
    return static_cast<double>(swarms * particles) / whole_warps(Index{swarms} * particles);
  };
  int best = 1;
  for (int swarms = 2; swarms * particles <= 160; ++swarms) {
    if (filled(swarms) > filled(best) * (best == 1 ? 1.12 : 1.02)) best = swarms;
  }
  return best;
}

std::optional<Shape> block_shape(const Plan& plan, const Gpu& gpu, Shape shape) {
  if (plan.particles > kMostThreads) return std::nullopt;
  shape.kernel = Kernel::block;
  shape.particles = plan.particles;

  // The fewest lanes do the least work. While the GPU has threads to spare, more lanes shorten an
  // iteration instead, until a multiprocessor's four schedulers each have a warp.
  const double spare = gpu.multiprocessors * 256.0 / static_cast<double>(plan.problem.rows);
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

// At most a block for each multiprocessor. Larger blocks than 512 lose more at their barriers than
// further lanes gain.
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
    return !problem.fit_polish && program->is_elementwise(problem.form.dimensions);
  }
  return visit_objective<float>(problem.form.kind,
                                [](auto tag) { return decltype(tag)::Type::kElementwise; });
}

Shape general_shape(const Plan& plan) {
  const Problem& problem = plan.problem;
  const int dimensions = problem.form.dimensions;
  // Whole quads allow wide accesses, and are worth up to a quarter more memory.
  const int padded = kQuad * quads_in(dimensions);
  int pitch = padded - dimensions <= dimensions / 4 ? padded : dimensions;
  if (problem.black_box) pitch = dimensions + 1;  // see KernelFunction
  const auto same = [](const std::vector<double>& bounds) {
    return std::ranges::count(bounds, bounds.front()) == std::ssize(bounds);
  };
  return {.kernel = Kernel::general,
          .form = problem.form,
          .topology = plan.topology,
          .boundary = plan.boundary,
          .pitch = pitch,
          .particles = 0,
          .lanes = 1,
          .threads = 0,
          .swarms = 1,
          .same_intervals = same(problem.lower) && same(problem.upper),
          .elementwise = is_elementwise(problem),
          .counts_cycles = plan.count_cycles};
}

}  // namespace

std::optional<Shape> shape_for(Kernel kernel, const Plan& plan, const Gpu& gpu) {
  const Shape general = general_shape(plan);
  if (kernel == Kernel::general) return general;
  if (general.form.dimensions > kWarp * kMostRegisters || !plan.motion.has_one_guide() ||
      plan.problem.black_box) {
    return std::nullopt;
  }
  if (kernel == Kernel::block) return block_shape(plan, gpu, general);
  if (plan.problem.rows > 1 || plan.topology != Topology::global) return std::nullopt;
  return kernel == Kernel::grid ? grid_shape(plan, gpu, general) : stream_shape(plan, gpu, general);
}

// A batch wants enough warps to hide its waits. The other kernels want every register they can use.
int blocks_per_multiprocessor(const Plan& plan, const Shape& shape) {
  if (shape.kernel != Kernel::block || shape.lanes > 1) return 1;
  const int registers = std::clamp(registers_for(plan, shape) * 3 / 2, 128, 224);
  return std::max(kRegistersPerMultiprocessor / (registers * shape.threads), 1);
}

int polish_lanes(const Problem& problem) {
  const int terms = problem.form.terms;
  return terms >= 256 || (terms >= kWarp && problem.rows < 4096) ? kWarp : 1;
}

Shape choose_shape(const Plan& plan, const Gpu& gpu) {
  // Beyond this much work an iteration, one multiprocessor is slower than a meeting of many.
  constexpr double kWorkInOneBlock = 2e5;
  const bool small = plan.iteration_work() <= kWorkInOneBlock;
  for (const Kernel kernel :
       {small ? Kernel::block : Kernel::grid, Kernel::grid, Kernel::block, Kernel::stream}) {
    if (const std::optional<Shape> shape = shape_for(kernel, plan, gpu)) return *shape;
  }
  return general_shape(plan);
}

}  // namespace swarmfit::gpu
