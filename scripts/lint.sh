#!/usr/bin/env bash
# Checks the format, style and types of all code:  lint.sh BUILD_FOLDER
# Or rewrites it in the project's format:          lint.sh --fix
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install_packages.sh clang
tools=.venv/lint
scripts/make_venv.sh $tools scripts/lint-requirements.txt

files() { git ls-files --cached --others --exclude-standard "$@"; }

if [[ $1 == --fix ]]; then
  files '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs clang-format-22 -i
  $tools/bin/ruff check --quiet --fix-only
  $tools/bin/ruff format --quiet
  exit
fi

files '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs clang-format-22 --dry-run --Werror
$tools/bin/ruff format --check --quiet
$tools/bin/ruff check --quiet
files '*.py' '*.pyi' ':!tests' | xargs $tools/bin/mypy
python3 scripts/tidy.py "$1"
