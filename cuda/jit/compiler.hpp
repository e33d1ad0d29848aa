// NVRTC, loaded on first use, with the project's own headers.
#pragma once

#include <array>
#include <optional>
#include <string>

namespace swarmfit::gpu {

inline constexpr std::array kCompilerOptions{"--std=c++20", "--device-as-default-execution-space",
                                             "--ftz=true"};

// Machine code for an architecture such as 90. It needs no GPU. Throws MachineError.
std::string compile(const std::string& source, int architecture);

// The same through the cache on disk. Empty if it is not there and there is no compiler. Any thread
// may call it.
std::optional<std::string> machine_code(const std::string& source, int architecture);

}  // namespace swarmfit::gpu
