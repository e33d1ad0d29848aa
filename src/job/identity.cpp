#include "job/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "checkpoint/record_file.hpp"
#include "formats/input_file.hpp"
#include "job/tree.hpp"
#include "job/words.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::job {
namespace {

namespace fs = std::filesystem;

void flatten(const Node& node, const std::string& path, std::vector<std::string>& lines) {
  if (node.kind == Node::Kind::map) {
    for (const Node& child : node.children) {
      flatten(child, path.empty() ? child.key : path + '.' + child.key, lines);
    }
    return;
  }
  std::string value = node.text;
  for (const Node& item : node.children) value += (value.empty() ? "" : ", ") + item.text;
  lines.push_back(path + ": " + value);
}

// Files count by what they hold.
void forget_paths(Job& job) {
  const auto forget = [](std::optional<fs::path>& file) {
    if (file) file = "/";
  };
  if (auto* pose = std::get_if<PoseJob>(&job.problem)) {
    for (auto* file : {&pose->landmarks, &pose->model, &pose->camera_file}) forget(*file);
    std::optional<pose::readers::LandmarkList>& list = pose->model_options.landmarks;
    if (list && std::holds_alternative<fs::path>(*list)) list = fs::path("/");
  } else if (auto* fit = std::get_if<FitJob>(&job.problem)) {
    forget(fit->data.file);
    for (fit::readers::NamedArray& array : fit->data.arrays) array.file = "/";
  }
}

std::vector<std::string> stated_keys(Job job) {
  job.settings.threads.reset();
  job.settings.device = {};
  job.settings.precision = Precision::automatic;
  forget_paths(job);
  Job blank;
  std::visit([&]<class Kind>(const Kind&) { blank.problem = Kind{}; }, job.problem);

  std::vector<std::string> defaults;
  flatten(job_to_tree(std::move(blank)), "", defaults);
  std::vector<std::string> keys;
  flatten(job_to_tree(std::move(job)), "", keys);
  std::erase_if(keys,
                [&](const std::string& key) { return std::ranges::count(defaults, key) > 0; });
  return keys;
}

JobIdentity::Input file_input(const fs::path& file) {
  if (std::error_code ignored; fs::is_other(file, ignored)) {
    throw InputError(file.string() +
                     ": a pipe can be read only once, which rules out a checkpoint and MPI");
  }
  std::ifstream stream = formats::open_input(file);
  std::string block(std::size_t{1} << 20U, '\0');
  JobIdentity::Input input{file.filename().string()};
  while (const std::size_t count = formats::read_bytes(stream, block, file.string())) {
    input.checksum = checkpoint::checksum({block.data(), count}, input.checksum);
  }
  return input;
}

template <class T>
std::uint64_t checksum_of(const std::vector<T>& values, std::uint64_t seed) {
  return checkpoint::checksum(
      {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}, seed);
}

JobIdentity::Input array_input(std::string name, const formats::MemoryArray& array) {
  const std::size_t size = std::accumulate(
      array.shape.begin(), array.shape.end(),
      formats::NpyType::parse(array.type).value_or(formats::NpyType()).size(), std::multiplies());
  return {std::move(name),
          checkpoint::checksum({array.bytes, size},
                               checksum_of(array.shape, checkpoint::checksum(array.type, 0)))};
}

std::vector<JobIdentity::Input> inputs_of(const Job& job) {
  std::vector<JobIdentity::Input> inputs;
  for (const fs::path& file : input_files(job)) {
    if (file != job.file) inputs.push_back(file_input(file));
  }
  if (const auto* pose = std::get_if<PoseJob>(&job.problem)) {
    if (pose->array) inputs.push_back(array_input("pose.landmarks", *pose->array));
  } else if (const auto* fit = std::get_if<FitJob>(&job.problem)) {
    for (const fit::readers::NamedArray& named : fit->data.arrays) {
      if (named.array) inputs.push_back(array_input(named.file.string(), *named.array));
    }
  } else if (const auto* outside = std::get_if<BlackBox>(&job.problem)) {
    inputs.push_back(
        {"bounds",
         checksum_of(outside->lower, checksum_of(outside->upper, checksum_of(outside->start, 0)))});
  }
  return inputs;
}

std::string first_difference(const JobIdentity& other, const JobIdentity& own) {
  const auto shown = [](const std::string& key) {
    return excerpt(key.ends_with(": /") ? key.substr(0, key.size() - 1) + "a file" : key);
  };
  for (const std::string& key : other.keys) {
    if (std::ranges::count(own.keys, key) == 0) return "it has " + shown(key);
  }
  for (const std::string& key : own.keys) {
    if (std::ranges::count(other.keys, key) == 0) return "it does not have " + shown(key);
  }
  if (other.keys != own.keys) return "its parameters are in another order";
  const auto [theirs, ours] = std::ranges::mismatch(other.inputs, own.inputs);
  if (theirs != other.inputs.end()) {
    const bool is_changed = ours != own.inputs.end() && ours->name == theirs->name;
    return fmt::format("its input {} {}", excerpt(theirs->name),
                       is_changed ? "is different" : "is missing here");
  }
  if (ours != own.inputs.end()) return "it does not have the input " + excerpt(ours->name);
  if (own.device != DeviceKind::automatic && own.device != other.device) {
    return "it has device: " + to_string(other.device);
  }
  if (own.precision != Precision::automatic && own.precision != other.precision) {
    return "it has precision: " + to_string(other.precision);
  }
  return {};
}

}  // namespace

JobIdentity identify(const Job& job) {
  return {stated_keys(job), inputs_of(job), job.settings.device.kind, job.settings.precision};
}

void follow(const JobIdentity& other, const JobIdentity& own, const std::string& complaint,
            Settings& settings) {
  if (const std::string difference = first_difference(other, own); !difference.empty()) {
    throw InputError(fmt::format("{}: {}", complaint, difference));
  }
  settings.device.kind = other.device;
  settings.precision = other.precision;
}

}  // namespace swarmfit::job
