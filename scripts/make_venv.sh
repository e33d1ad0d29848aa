#!/usr/bin/env bash
# Makes a Python environment, unless it is up to date:  make_venv.sh FOLDER REQUIREMENTS_FILE ...
set -euo pipefail
folder=$1
shift

cat "$@" | cmp --silent - "$folder/installed.txt" && exit
echo "Installing Python packages into $folder"
python3 -m venv "$folder"
"$folder/bin/pip" install --quiet --disable-pip-version-check "${@/#/--requirement=}"
cat "$@" >"$folder/installed.txt"
