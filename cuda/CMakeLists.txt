if(NOT SWARMFIT_CUDA)
  add_library(swarmfit_gpu STATIC unavailable.cpp)
  target_link_libraries(swarmfit_gpu PUBLIC swarmfit_common)
  return()
endif()

add_library(swarmfit_gpu STATIC
  backend.cpp
  gpu_arrays.cpp
  jit/cache.cpp
  jit/compiler.cpp
  jit/equations_source.cpp
  jit/formula_source.cpp
  jit/layout.cpp
  jit/merit_source.cpp
  jit/module.cpp
  jit/pass_groups.cpp
  jit/program_source.cpp
  jit/source.cpp
  kernels/general.cu
  kernels/polish.cu
  kernels/stages.cu
  limits.cu
  minima_backend.cpp
  polisher.cpp
  rows_backend.cpp
  runtime/arena.cpp
  runtime/check.cpp
  runtime/context.cpp
  runtime/devices.cpp
  stage_memory.cpp
  through_gpu.cpp)
# Neither libcuda nor NVRTC is linked, so the program starts on a machine that has neither.
target_link_libraries(swarmfit_gpu PUBLIC swarmfit_backends CUDA::cudart_static ${CMAKE_DL_LIBS})
target_link_options(swarmfit_gpu INTERFACE "LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}")

# What NVRTC compiles a job's kernel from.
file(GLOB jit_headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  kernels/*.cuh kernels/batch.hpp kernels/curve_batch.hpp kernels/minima_launch.hpp
  kernels/shape.hpp
  "${PROJECT_SOURCE_DIR}/src/portable/*/*.hpp")
swarmfit_embed(swarmfit_gpu ${jit_headers})
set(entries "")
foreach(header IN LISTS jit_headers)
  string(REGEX REPLACE "^src/" "" name "${header}")
  string(APPEND entries "Header{\"${name}\",\n#include \"embedded/${header}.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/embedded/jit_headers.inc"
     CONTENT "@entries@" @ONLY)
