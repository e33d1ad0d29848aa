// The classic job in the layout of the 2013 program: one block, a thread per particle, all state in
// global memory, stored cuRAND states, float64. Unlike that program, it finds the best particle
// without a race and returns the best point found.
#include <curand_kernel.h>

constexpr int kMostParticles = 32;
constexpr int kPoints = 5;
constexpr int kModes = 10;
enum Parameter { kTx, kTy, kTz, kYaw, kPitch, kRoll, kFocal, kShape };
constexpr int kDimensions = kShape + kModes;

// one_block.py packs these in the same order.
struct Job {
  double mean[kPoints][3];
  double modes[kModes][kPoints][3];
  double centred_landmarks[kPoints][2];
  double lower[kDimensions];
  double upper[kDimensions];
  double max_speed[kDimensions];
  double pull;
};

struct Best {
  double position[kDimensions];
  double cost;
};

// Particles lie side by side, so that a warp's accesses coalesce.
__device__ double position[kDimensions][kMostParticles];
__device__ double velocity[kDimensions][kMostParticles];
__device__ double best_position[kDimensions][kMostParticles];
__device__ double best_cost[kMostParticles];
__device__ curandState random_state[kMostParticles];

__device__ double clamp(double value, double lowest, double highest) {
  return value < lowest ? lowest : value > highest ? highest : value;
}

struct Turn {
  double sine;
  double cosine;

  __device__ explicit Turn(double degrees) { sincospi(degrees / 180, &sine, &cosine); }

  __device__ void apply(double& a, double& b) const {
    const double turned = cosine * a - sine * b;
    b = sine * a + cosine * b;
    a = turned;
  }
};

__device__ double squared_pixel_error(const Job& job, const double* x) {
  const Turn yaw(x[kYaw]), pitch(x[kPitch]), roll(x[kRoll]);
  double total = 0;
#pragma unroll
  for (int point = 0; point < kPoints; ++point) {
    double p[3];
    for (int axis = 0; axis < 3; ++axis) {
      p[axis] = job.mean[point][axis];
      for (int mode = 0; mode < kModes; ++mode) {
        p[axis] += x[kShape + mode] * job.modes[mode][point][axis];
      }
    }
    roll.apply(p[0], p[1]);
    pitch.apply(p[1], p[2]);
    yaw.apply(p[2], p[0]);
    const double scale = x[kFocal] / (p[2] + x[kTz]);
    const double du = scale * (p[0] + x[kTx]) - job.centred_landmarks[point][0];
    const double dv = scale * (p[1] + x[kTy]) - job.centred_landmarks[point][1];
    total += du * du + dv * dv;
  }
  return total;
}

__device__ void scatter(const Job& job, unsigned particle) {
  curandState random = random_state[particle];
  for (int d = 0; d < kDimensions; ++d) {
    position[d][particle] = job.lower[d] + curand_uniform(&random) * (job.upper[d] - job.lower[d]);
    velocity[d][particle] = (2 * curand_uniform(&random) - 1) * job.max_speed[d];
  }
  random_state[particle] = random;
}

__device__ void move(const Job& job, double inertia, const Best& leader, unsigned particle) {
  curandState random = random_state[particle];
#pragma unroll
  for (int d = 0; d < kDimensions; ++d) {
    const double x = position[d][particle];
    const double own = curand_uniform(&random) * (best_position[d][particle] - x);
    const double social = curand_uniform(&random) * (leader.position[d] - x);
    const double wanted = inertia * velocity[d][particle] + job.pull * (own + social);
    velocity[d][particle] = clamp(wanted, -job.max_speed[d], job.max_speed[d]);
    position[d][particle] = clamp(x + velocity[d][particle], job.lower[d], job.upper[d]);
  }
  random_state[particle] = random;
}

__device__ void evaluate(const Job& job, bool is_first, unsigned particle) {
  double x[kDimensions];
  for (int d = 0; d < kDimensions; ++d) x[d] = position[d][particle];
  const double cost = squared_pixel_error(job, x);
  if (!is_first && cost >= best_cost[particle]) return;
  best_cost[particle] = cost;
  for (int d = 0; d < kDimensions; ++d) best_position[d][particle] = x[d];
}

__device__ void elect(Best& leader) {
  __syncthreads();
  if (threadIdx.x == 0) {
    unsigned best = 0;
    double lowest = best_cost[0];
    for (unsigned i = 1; i < blockDim.x; ++i) {
      if (best_cost[i] >= lowest) continue;
      lowest = best_cost[i];
      best = i;
    }
    for (int d = 0; d < kDimensions; ++d) leader.position[d] = best_position[d][best];
    leader.cost = lowest;
  }
  __syncthreads();
}

extern "C" __global__ void seed() { curand_init(1, threadIdx.x, 0, &random_state[threadIdx.x]); }

extern "C" __global__ void search(const Job* __restrict__ job, const double* __restrict__ inertias,
                                  int iterations, Best* __restrict__ leader) {
  const unsigned particle = threadIdx.x;
  scatter(*job, particle);
  evaluate(*job, true, particle);
  elect(*leader);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    move(*job, inertias[iteration], *leader, particle);
    evaluate(*job, false, particle);
    elect(*leader);
  }
}
