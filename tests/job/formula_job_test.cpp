#include "apps/minimize/job.hpp"
#include "job/job.hpp"
#include "tests/support/scratch.hpp"

namespace swarmfit {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

constexpr std::string_view kEveryFormulaKey = R"(maximize:
  formula: |
    r = a^2 + b^2
      # a comment
    exp(-r)
  parameters:
    b: [-5, 5]
    a: 9.81
    x:
      min: -1
      max: 1
      start: [0, 0.5]
      size: 2
    rate:
      min: 1e-06
      max: 10
      scale: log
    teeth:
      min: 12
      max: 60
      start: 20
      integer: true
    phase:
      min: 0
      max: 6
      periodic: true
    size_mm:
      values: [4, 5, 8]
  constraints:
    - max(a, b) <= x[0]
    - r == 1
  tolerance: 0.001
)";

constexpr std::string_view kEveryFitKey = R"(fit:
  data: /data/a.csv
  columns: [well, run, t, counts]
  formula: a*t
  y: log(counts)
  sigma: 0.5
  by: [well, run]
  loss: huber
  knee: 2
  parameters:
    a: [0, 1]
)";

class FormulaJobs : public InScratchFolder {
 protected:
  static job::Job read(std::string_view text) { return job::read_job(save("job.yaml", text)); }
  static formula::FormulaProblem problem(std::string_view text) {
    return dynamic_cast<minimization::MinimizeJob&>(*read(text).kind).problem;
  }
  static void expect_refused(const std::string& before, const std::vector<BadInput>& cases) {
    for (const BadInput& bad : cases) {
      EXPECT_THAT(refusal([&] { read(before + bad.text); }), HasSubstr(bad.message));
    }
  }
};

TEST_F(FormulaJobs, EveryKeyReachesItsFieldWithItsOrigin) {
  const formula::FormulaProblem read = problem(kEveryFormulaKey);
  EXPECT_TRUE(read.maximize);
  EXPECT_EQ(read.tolerance, 0.001);
  EXPECT_EQ(read.formula.text, "r = a^2 + b^2\n  # a comment\nexp(-r)");
  EXPECT_EQ(read.formula.origin, "job.yaml:2: maximize.formula");
  EXPECT_EQ(read.constraints.at(1).origin, "job.yaml:31: maximize.constraints");
  const std::vector<formula::Parameter>& all = read.parameters;
  ASSERT_EQ(all.size(), 7);
  EXPECT_EQ(all[0].origin, "job.yaml:7: maximize.parameters.b");
  EXPECT_TRUE(all[1].name == "a" && all[1].bounds(0).lower == 9.81 && all[1].is_fixed(0));
  EXPECT_TRUE(all[2].size == 2 && all[3].scale == formula::Scale::log && all[4].integer &&
              all[5].periodic);
  EXPECT_THAT(all[2].start, ElementsAre(0, 0.5));
  EXPECT_THAT(all[6].values, ElementsAre(4, 5, 8));
}

TEST_F(FormulaJobs, PrintWhatTheyRead) {
  for (const std::string_view text : {kEveryFormulaKey, kEveryFitKey}) {
    EXPECT_THAT(job::job_to_yaml(read(text)), testing::EndsWith(std::string(text)));
  }
}

TEST_F(FormulaJobs, PrintTheirData) {
  const std::string text = R"(minimize:
  formula: x
  data:
    n: 3
    b: [1, 2.5]
    A: [[1, 2], [3, 4]]
    cov: /data/cov.npy
  parameters:
    x:
      min: [0, 1]
      max: 2
      size: 2
  tolerance: 1e-06
)";
  EXPECT_THAT(job::job_to_yaml(read(text)), testing::EndsWith(text));
  expect_refused("minimize:\n  formula: a\n  parameters: {a: 1}\n  data: ",
                 {{"{A: [[1, 2], [3]]}", "job.yaml:4: minimize.data.A = [3]: the rows differ"},
                  {"{A: [1, [2]]}", "a list of numbers"},
                  {"{A: []}", "at least one number"},
                  {"{A: .nan}", "finite"},
                  {"{A: 2*pie}", "unknown name 'pie'"},
                  {"a.csv", "expected names"}});
}

TEST_F(FormulaJobs, AwkwardFormulasReadBack) {
  for (const std::string text : {"'`a b` * 2'", "'[1, 2]*a'", "'- a'", R"("b = 1\n\t`µ`*a")"}) {
    const job::Job job = read("minimize: {parameters: {a: 1}, formula: " + text + "}");
    EXPECT_EQ(problem(job::job_to_yaml(job)).formula.text,
              dynamic_cast<minimization::MinimizeJob&>(*job.kind).problem.formula.text);
  }
}

TEST_F(FormulaJobs, NumbersMayBeFormulas) {
  const formula::Parameter x = problem(
                                   "minimize: {formula: x, constraints: x > 0, parameters: "
                                   "{x: {min: 1e-3, max: 2*pi, start: [1/2, 2^-2], size: 1 + 1}}}")
                                   .parameters.at(0);
  EXPECT_THAT(x.min, ElementsAre(0.001));
  EXPECT_THAT(x.max, ElementsAre(6.283185307179586));
  EXPECT_THAT(x.start, ElementsAre(0.5, 0.25));
}

TEST_F(FormulaJobs, NamesThatYamlKnowsStayNames) {
  const job::Job job =
      read("minimize: {formula: y, parameters: {y: 1, n: 1, on: 1, no: 1, null: 1}}");
  const auto named = [](const char* name) { return Field(&formula::Parameter::name, name); };
  EXPECT_THAT(problem(job::job_to_yaml(job)).parameters,
              ElementsAre(named("y"), named("n"), named("on"), named("no"), named("null")));
}

TEST_F(FormulaJobs, WrongParametersAreNamed) {
  expect_refused(
      "minimize:\n  formula: a\n  parameters:\n    ",
      {{"a: [5, -5]", "job.yaml:4: minimize.parameters.a = [5, -5]: the bounds are reversed"},
       {"a: {min: 2, max: 1}", "the bounds are reversed: 2 is above 1"},
       {"a: [-.inf, 0]", "a = -.inf: expected a finite number"},
       {"a: [0, NaN]", "a = NaN: expected a finite number"},
       {"a: [0, 1/0]", "job.yaml:4: minimize.parameters.a"},
       {"a: [0, b]", "job.yaml:4: minimize.parameters.a"},
       {"a: [-1e308, 1e308]", "too wide"},
       {"a: [1, 2, 3]", "{values: [...]} for a choice"},
       {"a:", "expected [min, max]"},
       {"{a:1}", "put a space after the colon"},
       {"a: {min: 0}", "the key 'max' is missing"},
       {"a: {min: 0, max: 1, strat: 0}", "did you mean 'start'?"},
       {"a: {min: 1, max: 2, scale: lg}", "did you mean 'log'?"},
       {"a: {min: 0, max: 1, size: 0}", "a.size = 0: expected a whole number from 1"},
       {"a: {min: 0, max: 1, size: 3, start: [0, 1]}", "2 numbers need size: 2"},
       {"a: {values: []}", "at least one number"},
       {"a: {values: [1, 2], max: 3}", "either values, or min and max"},
       {"a: 1\n    a: 2", "job.yaml:5: minimize.parameters.a is given twice"},
       {"- a", "expected names with their bounds"}});
}

TEST_F(FormulaJobs, WhatYamlMakesOfAFormulaIsExplained) {
  expect_refused(
      "minimize:\n  parameters: {a: 1}\n  ",
      {{"constraints: [max(a, b) <= 2]",
        "job.yaml:3: minimize.constraints: YAML ends the item at the comma after 'max(a'; put"},
       {"constraints: [x[0] <= 2]", "an index such as x[0] cannot stand inside [...]"},
       {"formula: `a b` + 1", "put a formula in quotes if it starts with `"},
       {"formula: [1, 2]*a", "put a formula in quotes"},
       {"formula: [1, 2]", "put it in quotes"},
       {"formula: ' '", "expected a formula"}});
  expect_refused("", {{"minimize: {formula: max(a, 0) + max(b, 0)}", "the comma after 'max(a'"},
                      {"minimize: {formula: x[0]}", "an index such as x[0]"}});
}

TEST_F(FormulaJobs, DataFilesAreInputs) {
  const std::string keys = "formula: a, parameters: {a: 1}, y: b}";
  EXPECT_THAT(job::input_files(read(kEveryFitKey)), ElementsAre("job.yaml", "/data/a.csv"));
  EXPECT_THAT(job::input_files(read("fit: {data: example, " + keys)), ElementsAre("job.yaml"));
  const job::Job job = read("fit: {data: {t: /t.npy, b: /b.npy}, " + keys);
  EXPECT_THAT(job::input_files(read(job::job_to_yaml(job))),
              ElementsAre("job.yaml", "/t.npy", "/b.npy"));
}

TEST_F(FormulaJobs, WrongFitKeysAreNamed) {
  expect_refused(
      "fit:\n  formula: a\n  parameters: {a: 1}\n  ",
      {{"y: b", "the key 'data' is missing"},
       {"data: [a.csv, b.csv]", "expected a file name"},
       {"data: a.csv\n  knee: 1", "job.yaml:5: fit.knee = 1: this goes with loss: huber"},
       {"data: a.csv\n  loss: poison", "did you mean 'poisson'?"},
       {"data: a.csv\n  columns: [t, t]", "a name is given twice"},
       {"data: {t: t.npy, b: b.npy}", "the key 'y' is missing"},
       {"data: {y: y.npy}\n  columns: [t]", "the columns of one file"}});
}

}  // namespace
}  // namespace swarmfit
