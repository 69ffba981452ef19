#!/usr/bin/env bash
# Builds Aktis and simulates a water tank. On Debian 12 it first installs what is missing.
# Arguments go to CMake, as in: tools/example.sh -DAKTIS_ENABLE_ASSIMP=OFF
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh

configure "$@"
cmake --build --preset cpu --target aktis
run=(build/cpu/bin/aktis run examples/water_tank/config.json -o build/water_tank.h5)
printf '\n$ %s\n' "${run[*]}"
"${run[@]}"
