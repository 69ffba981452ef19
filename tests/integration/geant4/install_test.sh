#!/usr/bin/env bash
# Installs a build, and then builds and runs the example application against the installation alone.
set -euo pipefail
cmake=$1 build=$2 data=$3 compiler=$4

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$cmake" --install "$build" --prefix "$scratch/installed" >/dev/null
example=installed/$data/aktis/examples/geant4_offload
"$cmake" -S "$example" -B example -DCMAKE_PREFIX_PATH="$scratch/installed" \
  -DCMAKE_CXX_COMPILER="$compiler"
"$cmake" --build example
example/offload_example aktis "$example/tank.gdml" "$example/electrons.mac" >printed
test "$(grep -cE 'event [0-9]+: [1-9][0-9]* hits' printed)" -eq 30
