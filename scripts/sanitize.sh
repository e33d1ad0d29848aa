#!/usr/bin/env bash
# Runs tests under sanitizers, without CUDA and MPI:  sanitize.sh address|thread BUILD_FOLDER JOBS
#
# It uses Clang, whose OpenMP tells ThreadSanitizer of its own locks, and no optimisation, which
# builds in half the time.
set -euo pipefail
cd "$(dirname "$0")/.."
kind=$1 build=$2 jobs=$3

scripts/install_packages.sh build
scripts/install_packages.sh clang
export ASAN_SYMBOLIZER_PATH=/usr/bin/addr2line TSAN_SYMBOLIZER_PATH=/usr/bin/addr2line
[[ $kind == address ]] && sanitizers=address,undefined || sanitizers=thread
cmake -S . -B "$build" -G Ninja -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_CXX_FLAGS_DEBUG=-O0 -DSWARMFIT_SANITIZE=$sanitizers -DSWARMFIT_CUDA=OFF -DSWARMFIT_MPI=OFF

if [[ $kind == address ]]; then
  # Left out are the benchmark, and the long statistical runs, whose code other tests go through too.
  slow='(Fit|LongRun|Minimize|Pose|Video)\..*/reference|Aflw|Nist|Robustness|70001|Deviations|_bench'
  cmake --build "$build" --parallel "$jobs"
  ctest --test-dir "$build" --parallel "$jobs" --output-on-failure --exclude-regex "$slow"
else
  cmake --build "$build" --parallel "$jobs" --target library_tests
  OMP_TOOL_LIBRARIES=$(clang++-22 -print-file-name=libarcher.so) OMP_NUM_THREADS=2 \
    TSAN_OPTIONS="halt_on_error=1 ignore_noninstrumented_modules=1" "$build/tests/library_tests"
fi
