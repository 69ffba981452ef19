#!/usr/bin/env bash
# A Geant4 before 11.2 is refused by name when configuring.
# Usage: old_version_test.sh CMAKE SOURCE_FOLDER
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir -p "$folder/include/Geant4"
touch "$folder/include/Geant4/G4GDMLParser.hh"
echo '  #define G4VERSION_NUMBER 1113' >"$folder/include/Geant4/G4Version.hh"

if "$1" -DAKTIS_ENABLE_GEANT4=ON "-DGeant4_ROOT=$folder" -P "$2/cmake/AktisGeant4.cmake" \
  >"$folder/log" 2>&1; then
  echo "Geant4 11.1.3 was accepted." >&2 && exit 1
fi
tr -s ' \n' ' ' <"$folder/log" | grep 'needs Geant4 11.2 or newer.*holds Geant4 11.1.3'
