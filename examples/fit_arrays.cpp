// Fits a decay to each row of an array in memory.
#include <cmath>
#include <cstdio>
#include <swarmfit/swarmfit.hpp>
#include <vector>

int main() {
  const std::vector<double> times{0, 1, 2, 4, 8, 16};
  const std::vector<double> lifetimes{2, 5, 9};
  std::vector<double> values;
  for (const double lifetime : lifetimes) {
    for (const double time : times) values.push_back(100 * std::exp(-time / lifetime));
  }

  // The keys are those of a job file. All curves share the one row of times.
  const swarmfit::Results fits = swarmfit::run(
      {.keys = {
           {"fit.data.t", swarmfit::ArrayView(times.data(), {times.size()})},
           {"fit.data.y", swarmfit::ArrayView(values.data(), {lifetimes.size(), times.size()})},
           {"fit.formula", "amplitude*exp(-t/tau)"},
           {"fit.parameters.amplitude", {0, 1000}},
           {"fit.parameters.tau", {0.1, 50}}}});
  for (std::size_t row = 0; row < fits.rows; ++row) {
    std::printf("curve %zu has tau = %.2f\n", row, fits.number(row, "tau"));
  }
}
