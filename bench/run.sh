#!/usr/bin/env bash
# Installs the peers, then compares swarmfit with them. The options are those of compare.py,
# or after one of the words bbob, formulas, nist and variants, those of that script.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/scripts/install_packages.sh" bench
lists=("$root/bench/requirements.txt")
if nvidia-smi --list-gpus &>/dev/null; then
  lists+=("$root/bench/requirements-cuda.txt")
fi

peers=$root/.venv/bench
if ! cat "${lists[@]}" | cmp --silent - "$peers/installed.txt"; then
  echo "Installing the peers into $peers"
  python3 -m venv "$peers"
  "$peers/bin/pip" install --quiet "${lists[@]/#/--requirement=}"
  cat "${lists[@]}" >"$peers/installed.txt"
fi

script=compare
if [[ ${1-} =~ ^(bbob|formulas|nist|variants)$ ]]; then
  script=$1
  shift
fi
exec "$peers/bin/python" "$root/bench/$script.py" "$@"
