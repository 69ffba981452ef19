#!/usr/bin/env bash
# Installs Geant4 from conda-forge, with only the libraries and data sets that Aktis and its tests
# use. Then configure with: -DAKTIS_ENABLE_GEANT4=ON -DGeant4_ROOT=PREFIX
# Usage: .ci/install_geant4.sh PREFIX
set -euo pipefail

(($# == 1)) || { echo "Usage: $0 PREFIX" >&2 && exit 2; }
prefix=$(realpath -m -- "$1")
# Geant4 shares the system's zlib with Aktis. Only charged particles need the last two data sets.
packages=('geant4=11.4.2=noqt*' clhep=2.4.7.2 xerces-c=3.3.0 libexpat libstdcxx libgcc icu=78 libnsl
  geant4-data-ensdfstate=3.0 geant4-data-emlow=8.8.0 geant4-data-photonevaporation=6.1.2)
stamp=$prefix/aktis-packages.txt

if [[ -f $stamp && $(<"$stamp") == "${packages[*]}" ]]; then
  echo "Geant4 is already in $prefix."
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "micromamba is not on the PATH, and it is what installs Geant4 from conda-forge." >&2
  echo "Install micromamba, or configure with -DGeant4_ROOT= and a Geant4 11 of your own." >&2
  exit 1
fi

# An environment that exists is added to, since creating one would empty it.
action=create
[[ ! -d $prefix/conda-meta ]] || action=install
micromamba "$action" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
  --no-deps "${packages[@]}"
echo "${packages[*]}" >"$stamp"
echo "Geant4 is in $prefix."
