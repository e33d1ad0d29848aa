#!/bin/sh
# Compresses a file with xz, and prints the size and the memory that unpacking it takes.
#   compressed_size.sh FILE OPTIONS SCRATCH_FOLDER
set -e
xz --stdout --threads=1 --lzma2="$2" "$1" >"$3/packed.xz"
xz --robot --list --verbose --verbose "$3/packed.xz" |
  awk '$1 == "totals" { printf "{\"bytes\": %d, \"memory\": %d}\n", $4, $10 }'
