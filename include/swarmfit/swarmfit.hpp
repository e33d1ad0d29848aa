// The public interface of swarmfit. docs/reference/cpp.md is its manual.
//
// Any number of threads may call these functions at once. They throw InputError or MachineError,
// and pass on whatever your own functions throw. Those are called on the thread that called us,
// unless you ask for workers.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "swarmfit/calls.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit {

SWARMFIT_PUBLIC std::string version();

// Numbers in memory, in C order, where a job would name a .npy file. They must outlast the call.
struct ArrayView {
  ArrayView(const double* data, std::vector<std::size_t> shape)
      : ArrayView(data, std::move(shape), "<f8") {}
  ArrayView(const float* data, std::vector<std::size_t> shape)
      : ArrayView(data, std::move(shape), "<f4") {}
  // With any of NumPy's type codes.
  ArrayView(const void* data, std::vector<std::size_t> shape, std::string type)
      : data(data), shape(std::move(shape)), type(std::move(type)) {}

  const void* data;
  std::vector<std::size_t> shape;
  std::string type;
  int gpu = -1;  // the number of the GPU whose memory it is in, if it is not on the host
};

// A job key and its value: {"swarm.particles", 64}, {"pose.bounds.yaw_deg", {-90, 90}}.
struct SWARMFIT_PUBLIC Setting {
  using Value = std::variant<std::string, std::vector<std::string>, ArrayView>;

  Setting(std::string key, std::string text) : key(std::move(key)), value(std::move(text)) {}
  Setting(std::string key, const char* text) : Setting(std::move(key), std::string(text)) {}
  template <std::same_as<bool> Truth>
  Setting(std::string key, Truth truth) : Setting(std::move(key), truth ? "true" : "false") {}
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Setting(std::string key, Integer number) : Setting(std::move(key), std::to_string(number)) {}
  Setting(std::string key, double number);
  Setting(std::string key, std::initializer_list<double> numbers);
  Setting(std::string key, std::initializer_list<const char*> texts)
      : Setting(std::move(key), std::vector<std::string>(texts.begin(), texts.end())) {}
  Setting(std::string key, std::vector<std::string> texts)
      : key(std::move(key)), value(std::move(texts)) {}
  Setting(std::string key, ArrayView array) : key(std::move(key)), value(std::move(array)) {}

  std::string key;
  Value value;
};

// How far a run has come. A batch of faces or curves gives only the share.
struct Update {
  double share_done = 0;
  std::int64_t iterations = 0;
  std::int64_t evaluations = 0;
  double cost = std::numeric_limits<double>::quiet_NaN();  // the best so far
  std::span<const double> x;
};

struct Bounds {
  double min = 0;
  double max = 0;
  double start = std::numeric_limits<double>::quiet_NaN();  // a guess, if you have one
  bool integer = false;
};

// NOLINTBEGIN(readability-redundant-member-init): braces keep -Wextra quiet about omitted members.
struct Options {
  std::vector<Setting> keys{};
  // Follows each iteration or step of the polish, which costs time on a GPU, or each slice of a
  // batch. Return false to stop the run, which then returns what it has.
  std::function<bool(const Update&)> progress{};
  // Stops it likewise, if it returns true. It is asked about ten times a second or more.
  std::function<bool()> is_cancelled{};
  std::function<void(const std::string&)> warn{};
  std::filesystem::path checkpoint{};
  bool resume = false;
  bool on_gpu = false;  // for `run`: the numbers go to `Results::on_gpu`
  // For a fit: your own model. `fit.formula` then only names its arguments, as in "f(t, a, tau)".
  // Each argument has a variable's points, or a parameter's elements. It writes a value for each
  // point, for one `y` after the other.
  std::function<void(std::span<const std::span<const double>> arguments, std::span<double> values)>
      model{};

  // For `run`: the black box to minimize or maximize, as either of these.
  std::function<Reply(const Call&)> function{};
  Caller caller{};
  std::vector<Bounds> bounds{};  // one vector x, in place of its parameters
  // The calls at once, which a function makes on threads. With 0, a caller gets whole batches.
  int workers = 1;
  std::filesystem::path history{};  // a CSV file that gets each call
};
// NOLINTEND(readability-redundant-member-init)

struct RunInfo {
  std::string device;
  std::map<std::string, double> timing;  // named as in JSON results
  bool interrupted = false;
};

// Columns of numbers in a GPU's memory. The k-th of them starts at `numbers.get() + k * pitch`.
struct GpuColumns {
  std::shared_ptr<double> numbers;
  std::size_t pitch = 0;
  int gpu = -1;
};

// The rows that `swarmfit run` would write.
struct SWARMFIT_PUBLIC Results : RunInfo {
  // These throw std::out_of_range. NaN is an empty cell.
  [[nodiscard]] double number(std::size_t row, std::string_view column) const;
  [[nodiscard]] const std::string& text(std::size_t row, std::string_view column) const;

  std::size_t rows = 0;
  std::vector<std::string> columns;
  std::vector<bool> is_text;  // for each column
  // Row after row: the cells of the text columns, and those of the others.
  std::vector<std::string> texts;
  std::vector<double> numbers;
  GpuColumns on_gpu;  // in place of `numbers`, if the options ask for that
  // For a fit with an `axis`, the shape of the other axes. A row's id is its cell, in C order.
  // NOLINTBEGIN(readability-redundant-member-init): so that an initializer may leave them out
  std::vector<std::size_t> shape = {};
  // For a black box: its parameters, a row for each call, and for a `Caller` the failure that
  // interrupted the run.
  std::vector<Call::Parameter> parameters = {};
  std::function<Results()> history = {};
  std::string failure = {};
  // NOLINTEND(readability-redundant-member-init)
};

// Solves a job that is all in the keys, or one from a file, over which the keys win.
SWARMFIT_PUBLIC Results run(const Options& options);
SWARMFIT_PUBLIC Results run_file(const std::filesystem::path& job, const Options& options = {});

// Numbers in C order. The first axis has the rows of the results, and NaN is no value.
struct CurveNumbers {
  std::vector<std::size_t> shape;
  std::vector<double> numbers;
};

// The curves of a fit, at the parameters in its results. It reads the job's data again, which must
// be as they were and outlast it. One thread at a time may use it.
class SWARMFIT_PUBLIC FittedCurves {
 public:
  // The options and the file are those that the results came from.
  FittedCurves(const Results& results, const Options& options,
               const std::filesystem::path& job = {});

  // As (curves, points), with a further axis for several `y`. Each variable is an array of doubles:
  // (points), (curves, points) or one number. Without any, the points are those of the data.
  [[nodiscard]] CurveNumbers predict(const std::vector<Setting>& variables = {}) const;
  // The same for half the width of the curve's 95% band.
  [[nodiscard]] CurveNumbers band(const std::vector<Setting>& variables = {}) const;
  // Observed less fitted, in the same shape.
  [[nodiscard]] CurveNumbers residuals() const;
  // As (curves, free parameters, free parameters).
  [[nodiscard]] CurveNumbers covariance() const;
  // Writes the page of `--report`.
  void report(const std::filesystem::path& file) const;

  // Where the points' axis lay among those of `Results::shape`.
  [[nodiscard]] std::size_t axis() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

struct Minimum : RunInfo {
  // Whether any point had a finite cost. If none had, `x` and `cost` are NaN.
  [[nodiscard]] bool is_found() const { return status != "not_finite"; }

  std::vector<double> x;
  double cost = std::numeric_limits<double>::quiet_NaN();
  std::string status;
  std::string stop;
  std::int64_t iterations = 0;
  std::int64_t evaluations = 0;
  int searches = 0;
  int agreeing = 0;
  // NOLINTBEGIN(readability-redundant-member-init): so that an initializer may leave them out
  std::string doubt = {};                 // empty, or why the result may still be wrong
  std::function<Results()> history = {};  // a row for each call, unless they were on a GPU
  // NOLINTEND(readability-redundant-member-init)
};

// What a word of the column `doubt` means, and what to try.
SWARMFIT_PUBLIC std::string explain_doubt(std::string_view word);

// Your cost. No point outside the bounds is passed to it, and NaN and infinity never win.
class Function {
 public:
  // Writes a cost for each of the points, which follow each other.
  using OfBatch = std::function<void(std::span<const double> points, std::span<double> costs)>;
  using OnGpu =
      std::function<void(double* points, std::size_t pitch, std::size_t count, void* stream)>;

  // NOLINTBEGIN(google-explicit-constructor): a lambda is meant to convert.
  template <std::invocable<std::span<const double>> OfPoint>
  Function(OfPoint cost)
      : of_point_([cost = std::move(cost)](const Call& call) mutable {
          return Reply(static_cast<double>(cost(std::span<const double>(call.x))));
        }) {}

  template <std::invocable<std::span<const double>, std::span<double>> Batch>
  Function(Batch costs) : of_batch_(std::move(costs)) {}
  // NOLINTEND(google-explicit-constructor)

  // For `portable`.
  Function(Function on_host, OnGpu on_gpu)
      : of_point_(std::move(on_host.of_point_)),
        of_batch_(std::move(on_host.of_batch_)),
        on_gpu_(std::move(on_gpu)) {}

 private:
  friend Minimum minimize(const Function& function, const std::vector<Bounds>& bounds,
                          const Options& options);
  friend Minimum maximize(const Function& function, const std::vector<Bounds>& bounds,
                          const Options& options);

  [[nodiscard]] Minimum search(const std::vector<Bounds>& bounds, const Options& options,
                               bool maximize) const;

  std::function<Reply(const Call&)> of_point_;  // or else
  OfBatch of_batch_;
  OnGpu on_gpu_;
};

// The keys are those of a job's settings: seed, device, swarm.particles, stop.evaluations, ...
SWARMFIT_PUBLIC Minimum minimize(const Function& function, const std::vector<Bounds>& bounds,
                                 const Options& options = {});
// The same for the highest value. Costs and `stop.target` keep the function's own sign.
SWARMFIT_PUBLIC Minimum maximize(const Function& function, const std::vector<Bounds>& bounds,
                                 const Options& options = {});

// The search of `minimize`, for a caller that keeps the loop. One thread at a time may use it.
class SWARMFIT_PUBLIC Swarm {
 public:
  explicit Swarm(const std::vector<Bounds>& bounds, const std::vector<Setting>& keys = {});
  // Goes on from `save`. The other arguments must be as they were.
  Swarm(const std::vector<Bounds>& bounds, const std::vector<Setting>& keys,
        std::string_view saved);

  // The points that are untold, or else the next ones. They follow each other, and their count
  // varies. The span lasts until the next `ask`.
  std::span<const double> ask();
  // So many new points, also while others are untold.
  std::span<const double> ask(std::size_t count);
  // For all untold points, or for those of the last `ask`.
  void tell(std::span<const double> costs);
  // For any of them, in any order.
  void tell(std::span<const double> costs, std::span<const double> points);

  [[nodiscard]] std::string save() const;

  // Whether `minimize` would have returned by now. It gives more points all the same.
  [[nodiscard]] bool is_done() const;
  // The best of all that was told. The point is empty until a cost is finite.
  [[nodiscard]] std::span<const double> best_x() const;
  [[nodiscard]] double best_cost() const;
  [[nodiscard]] std::int64_t evaluations() const;

 private:
  class Search;
  struct Release {
    void operator()(Search* search) const;
  };
  std::unique_ptr<Search, Release> search_;
};

// Follows heads through a live video, from the frames so far. One thread at a time may use it.
class SWARMFIT_PUBLIC Tracker {
 public:
  // The keys are those of a pose job without its landmarks: pose.camera.width, ...
  explicit Tracker(const Options& options);

  // `points` is x0, y0, x1, y1, ..., or empty if the face was lost. `time` is in seconds; without
  // it, a person's frames are 1/30 s apart. The one row of the result lasts until the next call.
  const Results& update(std::span<const double> points,
                        double time = std::numeric_limits<double>::quiet_NaN(),
                        std::string_view person = "0", std::span<const double> confidence = {});

 private:
  struct State;
  struct Release {
    void operator()(State* state) const;
  };
  std::unique_ptr<State, Release> state_;
};

}  // namespace swarmfit

#ifdef __CUDACC__
#include "swarmfit/portable.cuh"
#endif
