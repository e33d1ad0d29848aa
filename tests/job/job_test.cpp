#include "job/job.hpp"

#include <fmt/format.h>

#include "apps/minimize/job.hpp"
#include "apps/pose/job.hpp"
#include "job/words.hpp"
#include "tests/support/scratch.hpp"

namespace swarmfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kSphere = "minimize: {function: sphere}\n";
constexpr std::string_view kEveryKey = R"(seed: 18446744073709551615
device: cuda:2
threads: 3
precision: float32
polish: false
swarm:
  strategy: plain
  particles: 100000
  iterations: 3000
  restarts: 0
  rule: inertia
  inertia:
    from: 0.9
    to: 0.4
    drop_after: 1500
  cognitive: 2
  social: 1.5
  max_velocity: 0.1
  topology: ring
  boundary: reflect
stop:
  stall: off
  target: 1e-10
  evaluations: 5000000000
  seconds: 0.5
pose:
  landmarks: /data/faces.csv
  format: openface
  model: "/data/a: #b.csv"
  camera:
    width: 640
    height: 480
    focal_px: [100, 900]
    cx: 172.766
    cy: 306.3046
  search: all
  shape: 10
  noise_px: 3
  shape_prior: false
  loss: huber
  normalized: true
  mirrored: true
  track: true
  live: true
  fitted: true
  angles: aflw
  bounds:
    tz_mm: 1000
    yaw_deg: [-90, 90]
)";

class JobTest : public InScratchFolder {
 protected:
  static job::Job read(std::string_view text, const std::vector<job::Override>& overrides = {}) {
    return job::read_job(save("job.yaml", text), overrides);
  }

  static void expect_refused(const std::vector<BadInput>& cases, std::string_view after = "") {
    for (const BadInput& bad : cases) {
      EXPECT_THAT(refusal([&] { read(fmt::format("{}\n{}", bad.text, after)); }),
                  HasSubstr(bad.message));
    }
  }
};

TEST_F(JobTest, EveryKeyReachesItsField) {
  const job::Job job = read(kEveryKey);
  const Settings& settings = job.settings;
  EXPECT_EQ(settings.seed, UINT64_MAX);
  EXPECT_EQ(settings.device.kind, DeviceKind::cuda);
  EXPECT_EQ(settings.device.index, 2);
  EXPECT_EQ(settings.threads, 3);
  EXPECT_EQ(settings.precision, Precision::float32);
  EXPECT_EQ(settings.polish, false);

  const SwarmSettings& swarm = settings.swarm;
  EXPECT_EQ(swarm.strategy, Strategy::plain);
  EXPECT_THAT((std::array{swarm.particles, swarm.iterations, swarm.restarts}),
              ElementsAre(100000, 3000, 0));
  EXPECT_THAT(swarm.inertia, testing::Optional(testing::FieldsAre(0.9, 0.4, 1500)));
  EXPECT_THAT((std::array{swarm.cognitive, swarm.social, swarm.max_velocity}),
              ElementsAre(2, 1.5, 0.1));
  EXPECT_EQ(swarm.topology, Topology::ring);
  EXPECT_EQ(swarm.boundary, Boundary::reflect);
  EXPECT_THAT(settings.stop, testing::FieldsAre(kStallOff, 1e-10, 5'000'000'000, 0.5));

  const auto& pose = dynamic_cast<pose::PoseJob&>(*job.kind);
  const pose::PoseOptions& options = pose.options;
  const auto spans = [](double min, double max) {
    return testing::Optional(testing::FieldsAre(min, max));
  };
  EXPECT_EQ(pose.model, "/data/a: #b.csv");
  EXPECT_EQ(options.camera.width, 640);
  EXPECT_EQ(options.camera.height, 480);
  EXPECT_THAT(options.camera.focal_px, spans(100, 900));
  EXPECT_EQ(options.camera.cx, 172.766);
  EXPECT_EQ(options.camera.cy, 306.3046);
  EXPECT_EQ(options.search, pose::PoseSearch::all);
  EXPECT_EQ(options.shape, 10);
  EXPECT_EQ(options.noise_px, 3);
  EXPECT_EQ(options.loss, Loss::huber);
  EXPECT_TRUE(!options.shape_prior && options.normalized && options.mirrored && options.track);
  EXPECT_FALSE(options.bounds[0]);
  EXPECT_THAT(options.bounds[2], spans(1000, 1000));
  EXPECT_THAT(options.bounds[3], spans(-90, 90));
}

TEST_F(JobTest, PrintsWhatItRead) { EXPECT_EQ(job::job_to_yaml(read(kEveryKey)), kEveryKey); }

TEST_F(JobTest, DefaultsPrintAsAutoAndReadBack) {
  for (const char* text : {"maximize: {function: ackley}", "pose: {landmarks: a, track: false}"}) {
    const std::string printed = job::job_to_yaml(read(text));
    EXPECT_THAT(printed, HasSubstr("particles: auto\n"));
    EXPECT_THAT(printed, testing::Not(HasSubstr("target")));
    EXPECT_EQ(job::job_to_yaml(read(printed)), printed);
  }
}

TEST_F(JobTest, AResolvedFieldOfViewReadsBack) {
  job::Job job = read("pose: {landmarks: a, camera: {hfov_deg: 90}}");
  dynamic_cast<pose::PoseJob&>(*job.kind).options.camera.focal_px = Range{320, 320};
  EXPECT_THAT(job::job_to_yaml(read(job::job_to_yaml(job))), HasSubstr("focal_px: 320\n"));
}

TEST_F(JobTest, AcceptsWhatEditorsAndPeopleWrite) {
  const job::Job job = read(
      "\xEF\xBB\xBF---\r\nswarm:\r\n  particles: 1e5\r\n  inertia: .7\r\ndevice: CPU\r\nstop:\r\n"
      "polish: Yes\r\nmaximize: {function: griewank, dimensions: '64'}\r\n");
  EXPECT_EQ(job.settings.swarm.particles, 100000);
  EXPECT_THAT(job.settings.swarm.inertia,
              testing::Optional(testing::FieldsAre(0.7, 0.7, std::nullopt)));
  EXPECT_EQ(job::to_string(job.settings.device), "cpu");
  EXPECT_EQ(job.settings.polish, true);
  const auto& function = dynamic_cast<minimization::MinimizeJob&>(*job.kind);
  EXPECT_EQ(function.function, ObjectiveKind::griewank);
  EXPECT_EQ(function.dimensions, 64);
  EXPECT_TRUE(function.problem.maximize);
}

TEST_F(JobTest, PathsAreRelativeToWhereTheyWereWritten) {
  std::filesystem::create_directory("jobs");
  const auto file = save("jobs/job.yaml", "pose: {landmarks: a.csv, model: face}");
  EXPECT_THAT(job::input_files(job::read_job(file)), ElementsAre(file, "jobs/a.csv"));
  const job::Override model{
      .key = "pose.model", .value = "[1].csv", .origin = "-m", .literal = true};
  EXPECT_THAT(
      job::input_files(job::read_job(file, {model, job::parse_assignment("pose.landmarks=b.csv")})),
      ElementsAre(file, "b.csv", "[1].csv"));
}

TEST_F(JobTest, ModelAndCameraFilesReadBackAndCountAsInputs) {
  const job::Job job = read(
      "pose: {landmarks: /a, camera: {file: /b}, model: {file: /c, landmarks: /d, units: in}}");
  EXPECT_THAT(job::input_files(read(job::job_to_yaml(job))),
              ElementsAre(job.file, "/a", "/c", "/b", "/d"));
  EXPECT_THAT(job::job_to_yaml(
                  read("pose: {landmarks: a, model: {file: /c, landmarks: [3, 0], axes: Z_UP}}")),
              HasSubstr("  model:\n    file: /c\n    landmarks: [3, 0]\n    axes: z_up\n"));
}

TEST_F(JobTest, TheLastOverrideWins) {
  const job::Job job = read(kEveryKey, {job::parse_assignment("swarm.particles=8"),
                                        job::parse_assignment("swarm.particles=64"),
                                        job::parse_assignment("stop.target=off")});
  EXPECT_EQ(job.settings.swarm.particles, 64);
  EXPECT_EQ(job.settings.swarm.iterations, 3000);
  EXPECT_FALSE(job.settings.stop.target);
}

TEST_F(JobTest, OverridesAloneMakeAJob) {
  const job::Job job = job::make_job({job::parse_assignment("pose.landmarks=a.csv"),
                                      job::parse_assignment("pose.camera={width: 4, height: 3}")});
  EXPECT_EQ(dynamic_cast<pose::PoseJob&>(*job.kind).options.camera.height, 3);
  EXPECT_THAT(job::input_files(job), ElementsAre("a.csv"));
}

TEST_F(JobTest, AWrongOverrideNamesItsFlag) {
  for (const BadInput& bad : std::vector<BadInput>{
           {"particles=6",
            "--set particles=6: unknown key particles; did you mean 'swarm.particles'?"},
           {"swarm.particles=0", "--set swarm.particles=0: swarm.particles = 0: expected a whole"},
           {"seed", "--set seed: expected KEY=VALUE"},
           {"=1", "--set =1: expected a key"},
           {"seed=[1", "--set seed=[1: this is not valid YAML"}}) {
    EXPECT_THAT(refusal([&] { read(kSphere, {job::parse_assignment(bad.text)}); }),
                HasSubstr(bad.message));
  }
}

TEST_F(JobTest, WrongSettingsAreNamed) {
  expect_refused(
      {{"swarm:\n  particels: 40",
        "job.yaml:2: unknown key swarm.particels; did you mean 'particles'?"},
       {"swarm: {particles:40}", "put a space after the colon"},
       {"swarm: {topology: rign}",
        "job.yaml:1: swarm.topology = rign: unknown value; did you mean 'ring'?"},
       {"device: gpgpu0", "expected one of: auto, reference, cpu, cuda"},
       {"device: cuda:-1", "as in cuda:0"},
       {"threads: atuo", "did you mean 'auto'?"},
       {"stop: {stall: of}", "did you mean 'off'?"},
       {"seed: 1\nseed: 2", "job.yaml:2: seed is given twice, first at job.yaml:1"},
       {"seed:", "job.yaml:1: seed: expected a whole number"},
       {"seed: -1", "seed = -1: expected a whole number from 0"},
       {"swarm: {particles: 3e9}", "= 3e9: expected a whole number from 1 to 2147483647"},
       {"swarm: {iterations: 2.5}", "expected a whole number"},
       {"swarm: 5", "swarm = 5: expected keys"},
       {"swarm: {inertia: {from: 0.9}}", "swarm.inertia: the key 'to' is missing"},
       {"swarm: {rule: constriction, inertia: 0.7}", "swarm.inertia = 0.7: the constriction rule"},
       {"swarm: {rule: constriction, cognitive: 2, social: 2}", "cognitive + social above 4"},
       {"stop: {seconds: 0}", "expected a number above 0"},
       {"stop: {target: .nan}", "expected a finite number"}},
      kSphere);
}

TEST_F(JobTest, WrongPoseKeysAreNamed) {
  const auto pose = [](std::string_view keys) {
    return fmt::format("pose: {{landmarks: a.csv, {}}}", keys);
  };
  expect_refused(
      {{pose("bounds: {yaw_deg: [9, -9]}"), "yaw_deg = [9, -9]: the bounds are reversed"},
       {pose("bounds: {tx_mm: [0, .inf]}"), "tx_mm = .inf: expected a finite number"},
       {pose("bounds: {tx_mm: [1, 2, 3]}"), "expected [min, max]"},
       {pose("bounds: {tz_mm: [0, 900]}"), "in front of the camera"},
       {pose("bounds: {yaw: 0}"), "did you mean 'yaw_deg'?"},
       {pose("camera: {focal_px: 4.2}"), "= 4.2: this looks like millimetres"},
       {pose("camera: {focal_px: [-900, 900]}"), "must be above 0"},
       {pose("camera: {focal_px: 600, hfov_deg: 60}"), "not both"},
       {pose("camera: {hfov_deg: 180}"), "below 180"},
       {pose("camera: {width: 640}"), "give both width and height"},
       {pose("camera: {file: a.yml, cx: 3}"), "pose.camera.file = a.yml: this sets focal_px"},
       {pose("model: {file: face, units: cm}"), "not the built-in face"},
       {pose("model: {units: cm}"), "either a file or points"},
       {pose("model: {file: a.obj, landmarks: [1, -2]}"), "expected a whole number from 0"},
       {"pose: {shape: 0}", "the key 'landmarks' is missing"}});
}

TEST_F(JobTest, AJobHasOneProblem) {
  expect_refused({{"", "job.yaml: the job needs one of: pose, minimize, maximize"},
                  {"minimise: {function: sphere}", "did you mean 'minimize'?"},
                  {"pose: {landmarks: a}\nminimize: {function: sphere}", "pose is already given"},
                  {"minimize: {function: rosenbrock, dimensions: 1}", "needs at least 2"},
                  {"minimize: {function: x^2}", "write a formula under the key 'formula'"},
                  {"minimize: {function: sphere, formula: x}", "either function or formula"},
                  {"minimize: {dimensions: 2}", "the key 'formula' is missing, or 'function'"},
                  {"minimize: {formula: x, dimensions: 2}", "this goes with function"},
                  {"minimize: {formula: x^2}", "the key 'parameters' is missing"},
                  {"fit: {data: a.csv}", "job.yaml:1: fit: the key 'formula' is missing"}});
}

TEST_F(JobTest, WhatIsNoJobIsRefused) {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i) {
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  }
  expect_refused({{bomb, "over the limit"},
                  {"a: &a [*a]", "over the limit"},
                  {std::string(300'000, '#'), "at most 256 KiB"},
                  {"seed: 1\nswarm: {particles: 4]", "job.yaml:2: this is not valid YAML"},
                  {"seed: 1\n---\nseed: 2", "job.yaml:2: a second YAML document"},
                  {"id,x0,y0", "this is not a job"},
                  {std::string("\xFF\xFEs\0e\0", 6), "UTF-16"}});
  EXPECT_THAT(refusal([] { job::read_job("absent.yaml"); }),
              HasSubstr("absent.yaml: No such file"));
  EXPECT_THAT(refusal([] { job::read_job("."); }), HasSubstr("it is a folder"));
}

}  // namespace
}  // namespace swarmfit
