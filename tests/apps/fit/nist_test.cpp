// NIST's certified regressions, from bounds alone. SWARMFIT_DATA names a folder with
// nist/problems.json: docs/reference/fits.md.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/support/formulas.hpp"

namespace swarmfit::test {
namespace {

Solved solve_certified(const nlohmann::json& problem, const Settings& settings) {
  const auto data = problem["data"].get<std::map<std::string, std::vector<double>>>();
  std::vector<std::string> names;
  names.reserve(data.size());
  for (const auto& column : data) names.push_back(column.first);
  Columns curve(names);
  curve.add_curve(problem["n_observations"], [&](int i) {
    std::vector<double> row;
    row.reserve(data.size());
    for (const auto& column : data) row.push_back(column.second[i]);
    return row;
  });
  fit::FitOptions options = fit_of(problem["model"], {});
  options.y = {{problem["response"], "y"}};
  for (std::size_t i = 0; i < problem["parameters"].size(); ++i) {
    options.parameters.push_back(
        ranged(problem["parameters"][i], problem["lower"][i], problem["upper"][i]));
  }
  return solve_fit(curve, options, settings);
}

// The reference would take minutes.
using Nist = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(Each, Nist, ::testing::Values(DeviceKind::cpu, DeviceKind::cuda),
                         device_name);

TEST_P(Nist, ReachesTheCertifiedCostsAndStandardErrors) {
  const char* folder = std::getenv("SWARMFIT_DATA");
  if (folder == nullptr) GTEST_SKIP() << "SWARMFIT_DATA is not set";
  const auto file =
      nlohmann::json::parse(std::ifstream(std::string(folder) + "/nist/problems.json"));
  ASSERT_EQ(file["problems"].size(), 27);
  for (const nlohmann::json& problem : file["problems"]) {
    SCOPED_TRACE(problem["name"].get<std::string>());
    const Solved solved = solve_certified(problem, settings);
    const double cost = problem["certified_rss"];
    EXPECT_NEAR(solved.number("cost"), cost, std::max(1e-6 * cost, 1e-27));
    EXPECT_EQ(solved.text("status"), "ok");
    for (std::size_t i = 0; i < problem["parameters"].size(); ++i) {
      const double sd = problem["certified_std_devs"][i];
      EXPECT_NEAR(solved.number(problem["parameters"][i].get<std::string>() + "_sd"), sd,
                  1e-3 * sd);
    }
  }
}

}  // namespace
}  // namespace swarmfit::test
