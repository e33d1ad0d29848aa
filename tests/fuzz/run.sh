#!/usr/bin/env bash
# Builds a libFuzzer target under ASan and UBSan, and runs it:  run.sh NAME [SECONDS [FLAG ...]]
# NAME is that of a NAME_fuzz.cpp here. It needs Debian's clang-22, libclang-rt-22-dev and
# libomp-22-dev. The corpus, and any input that fails, stay in build-fuzz/NAME.
set -euo pipefail
cd "$(dirname "$0")/../.."

name=${1:?usage: run.sh NAME [SECONDS [FLAG ...]]}
seconds=${2:-60}
shift $(($# < 2 ? $# : 2))
build=$PWD/build-fuzz

cmake -S . -B "$build" -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS="-g1 -fsanitize=fuzzer-no-link -D_GLIBCXX_ASSERTIONS" \
  -DSWARMFIT_SANITIZE=address,undefined -DSWARMFIT_CUDA=OFF -DSWARMFIT_MPI=OFF >/dev/null
cmake --build "$build" --target "${name}_fuzz"

mkdir -p "$build/$name/corpus"
case $name in
  job) cp configs/*.yaml "$build/$name/corpus" ;;
  curves) for file in data/decays.csv data/spots.npy; do
    { printf 0; cat "$file"; } >"$build/$name/corpus/${file##*/}"
  done ;;
esac
words=$PWD/tests/fuzz/$name.dict
[[ -f $words ]] && set -- "-dict=$words" "$@"
cd "$build/$name"
exec "$build/tests/fuzz/${name}_fuzz" -max_total_time="$seconds" -max_len=2048 -timeout=10 \
  -print_funcs=0 "$@" corpus
