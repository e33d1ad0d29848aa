// The command line: from arguments to a command, and from errors to exit codes.
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/ranks.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::cli {
namespace {

constexpr const char* kExamples = R"(To start:
  swarmfit pose faces.csv --image-size 640x480 --focal 600
  swarmfit init minimize > job.yaml && swarmfit run job.yaml
  swarmfit init fit > fit.yaml && swarmfit run fit.yaml --report fit.html
  swarmfit COMMAND --help

Exit codes: 0 done, 1 the machine failed, 2 the input is wrong, 3 some rows could not be solved,
130 interrupted.)";

constexpr const char* kProgramHelp = R"(To minimize what a program prints, give its words after --:
  swarmfit run job.yaml --workers 4 --history calls.csv -- ./simulate --ribs {ribs})";

// Most flags are another spelling of a job key.
class Flags {
 public:
  Outputs outputs;
  bench::Options bench;

  void add_job_file(CLI::App& command) {
    add_file(command, "job", job_file_, "A YAML job; `swarmfit init` prints one")->required();
  }

  void add_settings(CLI::App& command) {
    add_key(command, "--device", "device", "NAME", "auto, reference, cpu, cuda or cuda:N");
    add_key(command, "--precision", "precision", "NAME", "auto, float32 or float64");
    add_key(command, "--seed", "seed", "N", "The same seed gives the same result");
    add_key(command, "--threads", "threads", "N", "CPU threads; all cores by default");
    command.add_option("--set", assignments_, "Any job key, as in swarm.particles=64; repeatable")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }

  void add_outputs(CLI::App& command) {
    add_file(command, "--output,-o", outputs.results,
             "A .csv, .json or .npz file, or - for CSV on stdout");
    add_file(command, "--trace", outputs.trace, "A CSV file for the first row's cost by iteration");
    add_file(command, "--report", outputs.report, "An .html file with the worst fits and charts");
    CLI::Option* checkpoint = add_file(command, "--checkpoint", outputs.saving.checkpoint,
                                       "Save the work here every few seconds");
    command.add_flag("--resume", outputs.saving.resume, "Go on from the checkpoint, if it exists")
        ->needs(checkpoint);
    command.add_flag("--quiet,-q", outputs.quiet, "No progress and no warnings");
  }

  void add_program(CLI::App& command) {
    command.add_option("--workers", box_.workers, "For a program after --: its calls at once")
        ->check(CLI::Range(1, 100'000));
    add_file(command, "--history", outputs.history,
             "For a program: a CSV file that gets each call");
    command.footer(kProgramHelp);
  }

  void set_program(std::span<char*> words) { box_.program.assign(words.begin(), words.end()); }

  void add_curves(CLI::App& command) {
    add_file(command, "--curves", outputs.curves,
             "For a fit: a table of each point, the fitted curve and its band");
  }

  void add_bench(CLI::App& command) {
    add_file(command, "--output,-o", outputs.results, "A .json file, or - for JSON on stdout");
    add_file(command, "--report", outputs.report, "An .html file with charts");
    command.add_option("--rows", bench.rows, "Faces in the batch; the job's are repeated")
        ->check(CLI::Range(1, 1'000'000'000));
    command.add_option("--repeats", bench.repeats, "Warm runs of each measurement")
        ->check(CLI::Range(1, 1000))
        ->capture_default_str();
    command
        .add_option("--seconds", bench.seconds,
                    "For one run; a slower device does a share of the work, which is scaled up")
        ->check(CLI::Range(0.001, 3600.0))
        ->capture_default_str();
    command.add_flag("!--no-sweep", bench.sweep, "Time the job at its own size only");
    command.add_flag("--cycles", bench.cycles,
                     "Split a GPU block's cycles into move, evaluate and reduce");
    command.add_flag("--quiet,-q", outputs.quiet, "No progress and no warnings");
  }

  void add_pose(CLI::App& command) {
    add_key(command, "landmarks", "pose.landmarks", "FILE",
            "CSV with id,x0,y0,x1,y1,... in pixels, .npy, a detector's own file, a folder, or - "
            "for stdin")
        ->required();
    command
        .add_option_function<std::string>(
            "--image-size", [this](const std::string& size) { set_image_size(size); }, "In pixels")
        ->type_name("WIDTHxHEIGHT");
    add_key(command, "--focal", "pose.camera.focal_px", "PX",
            "The focal length in pixels; a 60 degree view by default");
    add_key(command, "--camera", "pose.camera.file", "FILE", "A calibration from OpenCV or ROS");
    add_key(command, "--model", "pose.model.file", "FILE",
            "A model in CSV or OBJ; the built-in face by default");
    add_switch(command, "--track", "pose.track", "The rows are frames of a video");
    add_switch(command, "--live", "pose.live", "The same, but each row is written as it arrives");
  }

  // `--set` wins over the other flags.
  [[nodiscard]] job::Job job() {
    for (const std::string& assignment : assignments_) {
      overrides_.push_back(job::parse_assignment(assignment));
    }
    if (box_.program.empty() && (box_.workers > 1 || !outputs.history.empty())) {
      throw InputError(
          "--workers and --history need a program after --; a formula takes --threads");
    }
    if (job_file_.empty()) return job::make_job(overrides_);
    box_.history = outputs.history;
    return job::read_job(job_file_, overrides_,
                         box_.program.empty() ? std::nullopt : std::optional(box_));
  }

 private:
  static CLI::Option* add_file(CLI::App& command, const std::string& flag,
                               std::filesystem::path& file, const std::string& help) {
    return command.add_option(flag, file, help)->type_name("FILE");
  }

  CLI::Option* add_key(CLI::App& command, const std::string& flag, const std::string& key,
                       const std::string& type, const std::string& help) {
    const auto set = [=, this](const std::string& value) {
      overrides_.push_back({key, value, flag, type == "FILE"});
    };
    return command.add_option_function<std::string>(flag, set, help)->type_name(type);
  }

  void add_switch(CLI::App& command, const std::string& flag, const std::string& key,
                  const std::string& help) {
    command.add_flag_callback(flag, [=, this] { overrides_.push_back({key, "true", flag}); }, help);
  }

  void set_image_size(const std::string& size) {
    const std::size_t times = size.find_first_of("xX");
    if (times == std::string::npos) {
      throw InputError("--image-size: '" + size + "' is not WIDTHxHEIGHT, such as 640x480");
    }
    overrides_.push_back({"pose.camera.width", size.substr(0, times), "--image-size", true});
    overrides_.push_back({"pose.camera.height", size.substr(times + 1), "--image-size", true});
  }

  std::filesystem::path job_file_;
  job::BlackBox box_;
  std::vector<job::Override> overrides_;
  std::vector<std::string> assignments_;
};

ExitCode solve(Flags& flags) {
  if (!is_one_of_ranks()) return run(flags.job(), flags.outputs, nullptr);
  // The checksums are computed while MPI starts.
  std::future<job::Job> own_job = std::async(std::launch::deferred, [&] {
    job::Job job = flags.job();
    share_cores(job.settings);
    job::start_checksums(job);
    return job;
  });
  own_job.wait();
  const std::unique_ptr<runtime::Communicator> communicator = join_ranks();
  if (communicator->rank() == 0) return run(own_job.get(), flags.outputs, communicator.get());
  outlive_interrupts();
  job::assist_session(*communicator, rank_on_machine(), std::move(own_job));
  return kDone;
}

std::vector<std::string> kinds_with_examples() {
  std::vector<std::string> names;
  for (const auto& kind : job::all_kinds()) {
    if (!kind->example().empty()) names.emplace_back(kind->name());
  }
  return names;
}

// The driver sets up eight queues to a GPU by default. Two keep it as busy for us, and a process
// then starts and ends 60 ms sooner.
void ask_for_few_gpu_queues() { setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", 0); }

// Returns the words after the -- of `run` or `check`, which are a program.
std::span<char*> parse_own_words(CLI::App& app, std::span<char*> words) {
  using namespace std::string_view_literals;
  const auto mark = std::ranges::find(words, "--"sv);
  if (mark != words.end() && (words[1] == "run"sv || words[1] == "check"sv)) {
    try {
      app.parse(static_cast<int>(mark - words.begin()), words.data());
      return {mark + 1, words.end()};
    } catch (const CLI::RequiredError&) {
      app.clear();  // before the job's file, -- only ends the flags
    }
  }
  app.parse(static_cast<int>(words.size()), words.data());
  return {};
}

int dispatch(int argc, char** argv) {
  CLI::App app("swarmfit: a particle swarm solver for problems with bounds but no starting guess",
               "swarmfit");
  app.footer(kExamples);
  app.set_version_flag("--version", SWARMFIT_VERSION);
  app.require_subcommand(0, 1);
  Flags flags;
  const auto add_command = [&](const char* name, const char* help) -> CLI::App& {
    return *app.add_subcommand(name, help)->footer("");
  };

  CLI::App& run_command = add_command("run", "Solve a job");
  CLI::App& pose_command = add_command("pose", "Fit head poses to landmarks, without a job file");
  CLI::App& bench_command = add_command("bench", "Verify a job on each device, then time it");
  CLI::App& check_command = add_command("check", "Validate a job, and print it with every default");
  CLI::App& init_command = add_command("init", "Print a commented job");
  const CLI::App& devices_command = add_command("devices", "List what this machine can solve on");

  flags.add_pose(pose_command);
  for (CLI::App* each : {&run_command, &bench_command, &check_command}) flags.add_job_file(*each);
  for (CLI::App* each : {&run_command, &pose_command, &bench_command, &check_command}) {
    flags.add_settings(*each);
  }
  for (CLI::App* each : {&run_command, &pose_command}) flags.add_outputs(*each);
  flags.add_curves(run_command);
  flags.add_program(run_command);
  flags.add_bench(bench_command);
  std::string kind;
  init_command.add_option("kind", kind, "What the job does")
      ->required()
      ->check(CLI::IsMember(kinds_with_examples()));

  try {
    const std::span<char*> program = parse_own_words(app, {argv, argv + argc});
    flags.set_program(program);
    // A program of the user's must not inherit that.
    if (program.empty()) ask_for_few_gpu_queues();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kBadInput;
  }
  if (run_command || pose_command) return solve(flags);
  if (bench_command) return benchmark(flags.job(), flags.outputs, flags.bench);
  if (check_command) return check(flags.job());
  if (init_command) return init(kind);
  if (devices_command) return devices();
  std::fputs(app.help().c_str(), stderr);
  return kBadInput;
}

// A batch frees each block of results just before it allocates the next. By default glibc returns
// that memory to the system, and the page faults then cost a large fit about 3% of its time.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // the most that it allows
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

int fail(const char* message, ExitCode code) {
  if (own_rank() > 0) {
    std::fprintf(stderr, "swarmfit: rank %d: %s\n", own_rank(), message);
  } else {
    std::fprintf(stderr, "swarmfit: %s\n", message);
  }
  return code;
}

}  // namespace
}  // namespace swarmfit::cli

int main(int argc, char** argv) {
  namespace cli = swarmfit::cli;
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on a file's size is then reported like a full disk
  cli::keep_freed_memory();
  try {
    return cli::dispatch(argc, argv);
  } catch (const swarmfit::InputError& error) {
    return cli::fail(error.what(), cli::kBadInput);
  } catch (const std::bad_alloc&) {
    return cli::fail("the machine ran out of memory", cli::kMachineFailed);
  } catch (const std::exception& error) {
    return cli::fail(error.what(), cli::kMachineFailed);
  }
}
