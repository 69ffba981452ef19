#!/usr/bin/env bash
# Installs a build, moves the installation, and runs an example from there.
set -euo pipefail
cmake=$1 build=$2 bin=$3 data=$4

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$cmake" --install "$build" --prefix "$scratch/installed" >/dev/null
mv installed moved

ls moved/"$data"/aktis/schema/*.json
"moved/$bin/aktis" run "moved/$data/aktis/examples/water_tank/config.json" \
  --set /sources/0/photons=1000 -o hits.h5 | grep Digest
test -s hits.h5
