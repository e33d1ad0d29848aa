// Calls NVRTC through dlopen, so that the program also starts where it is missing.
#include "cuda/jit/compiler.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <type_traits>
#include <vector>

#include "cuda/backend.hpp"
#include "cuda/jit/headers.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::gpu {
namespace {

std::string library_name() { return fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000); }

void* library() {
  static void* const handle = dlopen(library_name().c_str(), RTLD_NOW | RTLD_LOCAL);
  return handle;
}

#define SWARMFIT_NVRTC(name) reinterpret_cast<decltype(&(name))>(dlsym(library(), #name))

void expect_success(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) {
    throw MachineError(
        fmt::format("NVRTC failed: {}", SWARMFIT_NVRTC(nvrtcGetErrorString)(result)));
  }
}

struct DestroyProgram {
  void operator()(nvrtcProgram program) const { SWARMFIT_NVRTC(nvrtcDestroyProgram)(&program); }
};
using Compilation = std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, DestroyProgram>;

Compilation make_program(const std::string& source) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const Header& header : kHeaders) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  expect_success(SWARMFIT_NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "job.cu",
                                                    static_cast<int>(names.size()), texts.data(),
                                                    names.data()));
  return Compilation(program);
}

template <class GetSize, class GetBytes>
std::string fetch(const Compilation& program, GetSize get_size, GetBytes get_bytes) {
  std::size_t size = 0;
  expect_success(get_size(program.get(), &size));
  std::string bytes(size, '\0');
  expect_success(get_bytes(program.get(), bytes.data()));
  return bytes;
}

}  // namespace

std::string compiler_obstacle(int architecture) {
  if (library() == nullptr) return library_name() + " (NVRTC) is not on the library path";
  if (architecture == 0) return {};
  int count = 0;
  expect_success(SWARMFIT_NVRTC(nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> known(count);
  expect_success(SWARMFIT_NVRTC(nvrtcGetSupportedArchs)(known.data()));
  if (std::ranges::count(known, architecture) > 0) return {};
  return fmt::format("{} (NVRTC) does not know compute capability {:.1f}; install a later one",
                     library_name(), architecture / 10.0);
}

std::string compile(const std::string& source, int architecture) {
  if (library() == nullptr) throw MachineError(compiler_obstacle());
  const Compilation program = make_program(source);
  const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
  std::vector<const char*> options(kCompilerOptions.begin(), kCompilerOptions.end());
  options.push_back(target.c_str());
  if (SWARMFIT_NVRTC(nvrtcCompileProgram)(program.get(), static_cast<int>(options.size()),
                                          options.data()) != NVRTC_SUCCESS) {
    throw MachineError(
        "NVRTC could not compile the job's kernel:\n" +
        fetch(program, SWARMFIT_NVRTC(nvrtcGetProgramLogSize), SWARMFIT_NVRTC(nvrtcGetProgramLog)));
  }
  return fetch(program, SWARMFIT_NVRTC(nvrtcGetCUBINSize), SWARMFIT_NVRTC(nvrtcGetCUBIN));
}

}  // namespace swarmfit::gpu
