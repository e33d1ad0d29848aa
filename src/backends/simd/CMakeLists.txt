add_library(swarmfit_simd STATIC assembled.cpp backend.cpp formulas.cpp minima.cpp rows.cpp)
target_link_libraries(swarmfit_simd PUBLIC swarmfit_backends)

set(kernel_sources formula_kernels.cpp kernels.cpp minima_kernels.cpp row_kernels.cpp)
set_source_files_properties(row_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
function(swarmfit_instruction_set name title)
  add_library(swarmfit_${name} OBJECT ${kernel_sources})
  target_link_libraries(swarmfit_${name} PRIVATE swarmfit_common)
  target_compile_definitions(swarmfit_${name} PRIVATE
    SWARMFIT_ISA=${name} SWARMFIT_ISA_NAME="${title}")
  # Optimised in every build: a function that stayed out of line could be picked by the linker to
  # serve another instruction set. GCC 12 takes its own undefined vectors for mistakes.
  target_compile_options(swarmfit_${name} PRIVATE
    -O3 -ffp-contract=fast "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>" ${ARGN})
  if(SWARMFIT_SANITIZE MATCHES address)
    # These checks keep every inlined temporary in memory, and the build then takes ten times as
    # long. ASan still sees every access to a swarm or a table.
    set_source_files_properties(${kernel_sources} PROPERTIES COMPILE_OPTIONS
      "-fno-sanitize-address-use-after-scope;-fno-sanitize=null,alignment,pointer-overflow,object-size,vptr")
  endif()
  target_sources(swarmfit_simd PRIVATE $<TARGET_OBJECTS:swarmfit_${name}>)
endfunction()

swarmfit_instruction_set(baseline baseline)
# ThreadSanitizer would see the same accesses in each.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT SWARMFIT_SANITIZE STREQUAL thread)
  target_compile_definitions(swarmfit_simd PRIVATE SWARMFIT_HAS_AVX)
  target_sources(swarmfit_simd PRIVATE assembler.cpp)
  target_include_directories(swarmfit_simd SYSTEM PRIVATE "${xbyak_INCLUDE_DIR}")
  swarmfit_instruction_set(avx2 AVX2 -march=x86-64-v3)
  swarmfit_instruction_set(avx512 AVX-512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()
