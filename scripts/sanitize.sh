#!/usr/bin/env bash
# Runs test programs under sanitizers:  sanitize.sh SANITIZERS BUILD_FOLDER JOBS PROGRAM ...
#
# It uses Clang, whose OpenMP can tell ThreadSanitizer of its own locks. Only the hot folders are
# optimised, since that doubles their time to build.
set -euo pipefail
cd "$(dirname "$0")/.."
sanitizers=$1 build=$2 jobs=$3
shift 3

scripts/install_packages.sh build
scripts/install_packages.sh clang
cmake -S . -B "$build" -G Ninja -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_CXX_FLAGS_DEBUG=-O0 -DSWARMFIT_SANITIZE="$sanitizers" -DSWARMFIT_CUDA=OFF -DSWARMFIT_MPI=OFF
cmake --build "$build" --parallel "$jobs" --target "$@"

OMP_TOOL_LIBRARIES=$(clang++-22 -print-file-name=libarcher.so)
export OMP_TOOL_LIBRARIES OMP_NUM_THREADS=2
export TSAN_OPTIONS="halt_on_error=1 ignore_noninstrumented_modules=1"
export LSAN_OPTIONS="suppressions=$PWD/scripts/leaks.txt print_suppressions=0"
# These only repeat other tests' code at sizes that would take minutes here.
export GTEST_FILTER='-*Aflw*:*Nist*:*_70001x13:*ReportsDeviationsThatCoverTheTruth*'
export ASAN_SYMBOLIZER_PATH=/usr/bin/addr2line TSAN_SYMBOLIZER_PATH=/usr/bin/addr2line
for program in "$@"; do
  seq 0 $((jobs - 1)) | xargs -P "$jobs" -I {} \
    env GTEST_TOTAL_SHARDS="$jobs" GTEST_SHARD_INDEX={} "$build/tests/$program" --gtest_brief=1
done
