// A job is refused with an InputError, or else prints as a job that reads back the same.
#include <algorithm>
#include <cstdint>

#include "input.hpp"
#include "job/job.hpp"
#include "swarmfit/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace swarmfit;  // NOLINT(google-build-using-namespace)
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  job::Job job;
  try {
    job = job::read_job(as_file(text));
  } catch (const InputError&) {
    return 0;
  }
  const std::string json = job::job_to_json(job);
  const std::string yaml = job::job_to_yaml(job);
  // Printing replaces bytes that are not UTF-8, and escapes can make those too.
  if (std::ranges::any_of(text, [](unsigned char c) { return c > '~' || c == '\\'; })) return 0;
  require(job::job_to_json(job::read_job(as_file(yaml))) == json,
          "a printed job reads back the same");
  return 0;
}
