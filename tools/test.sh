#!/usr/bin/env bash
# Builds Aktis and runs its tests. On Debian 12 it first installs what is missing.
# Arguments go to CMake, as in: tools/test.sh -DAKTIS_ENABLE_ASSIMP=OFF
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh

configure -DAKTIS_BUILD_TESTS=ON "$@"
cmake --build --preset cpu
ctest --preset cpu --parallel "$CMAKE_BUILD_PARALLEL_LEVEL"
