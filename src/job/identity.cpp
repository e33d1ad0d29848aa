// Computes a job's identity, and names the first difference between two.
#include "job/identity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "checkpoint/record_file.hpp"
#include "formats/input_file.hpp"
#include "job/job.hpp"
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
  // A file counts by its contents, and not by its path.
  std::string value = node.is_file ? "/" : node.text;
  for (const Node& item : node.children) value += (value.empty() ? "" : ", ") + item.text;
  lines.push_back(path + ": " + value);
}

std::vector<std::string> stated_keys(Job job) {
  job.settings.threads.reset();
  job.settings.device = {};
  job.settings.precision = Precision::automatic;

  std::vector<std::string> defaults;
  flatten(job_to_tree({{}, job.kind->defaults(), {}}), "", defaults);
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

std::vector<JobIdentity::Input> inputs_of(const Job& job) {
  std::vector<JobIdentity::Input> inputs;
  for (const fs::path& file : input_files(job)) {
    if (file != job.file) inputs.push_back(file_input(file));
  }
  std::ranges::move(job.kind->memory_inputs(), std::back_inserter(inputs));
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
  const auto clash = []<class Choice>(Choice a, Choice b) {
    return a != b && a != Choice::automatic && b != Choice::automatic;
  };
  if (clash(own.device, other.device)) {
    return "it has device: " + to_string(other.device);
  }
  if (clash(own.precision, other.precision)) {
    return "it has precision: " + to_string(other.precision);
  }
  return {};
}

}  // namespace

JobIdentity::Input array_input(std::string name, const formats::MemoryArray& array) {
  const std::size_t size = std::accumulate(
      array.shape.begin(), array.shape.end(),
      formats::NpyType::parse(array.type).value_or(formats::NpyType()).size(), std::multiplies());
  const std::string from_gpu = array.download ? array.read(0, size) : "";
  return {std::move(name),
          checkpoint::checksum(
              {array.download ? from_gpu.data() : array.bytes, size},
              checkpoint::checksum_of(array.shape, checkpoint::checksum(array.type, 0)))};
}

JobIdentity identify(const Job& job) {
  return {stated_keys(job), job.checksums.valid() ? job.checksums.get() : inputs_of(job),
          job.settings.device.kind, job.settings.precision};
}

void start_checksums(Job& job) { job.checksums = std::async(std::launch::async, inputs_of, job); }

void follow(const JobIdentity& other, const JobIdentity& own, const std::string& complaint,
            Settings& settings) {
  if (const std::string difference = first_difference(other, own); !difference.empty()) {
    throw InputError(fmt::format("{}: {}", complaint, difference));
  }
  if (other.device != DeviceKind::automatic) settings.device.kind = other.device;
  if (other.precision != Precision::automatic) settings.precision = other.precision;
}

}  // namespace swarmfit::job
