#!/usr/bin/env bash
# Installs the peers, then compares swarmfit with them. The options are those of compare.py,
# or after one of the words analyses, bbob, constrained, doubts, each, equations, formulas, fronts, library, live,
# millions, nist, ranks, records, scaling, variants, workers and wrong_landmarks, those of that script.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

lists=("$root/benchmarks/requirements.txt")
if nvidia-smi --list-gpus &>/dev/null; then
  lists+=("$root/benchmarks/requirements-cuda.txt")
fi

peers=$root/.venv/bench
"$root/scripts/make_venv.sh" "$peers" "${lists[@]}"

export PYTHONPATH=$root/build/python
script=compare
if [[ ${1-} =~ ^(analyses|bbob|constrained|doubts|each|equations|formulas|fronts|library|live|millions|nist|ranks|records|scaling|variants|workers|wrong_landmarks)$ ]]; then
  script=$1
  shift
fi
exec "$peers/bin/python" "$root/benchmarks/$script.py" "$@"
