option(AKTIS_ENABLE_ASSIMP "Read glTF meshes through assimp" ON)

find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)

add_library(aktis_files STATIC
  builtin_materials.cpp cell.cpp coordinates.cpp curve_file.cpp curve_points.cpp mesh_file.cpp
  obj.cpp placements.cpp ply.cpp read_file.cpp stl.cpp table.cpp text.cpp unpack.cpp)
target_link_libraries(aktis_files PUBLIC aktis_core aktis_mesh PRIVATE ZLIB::ZLIB BZip2::BZip2)

if(AKTIS_ENABLE_ASSIMP)
  find_package(assimp CONFIG)
  if(NOT assimp_FOUND)
    message(FATAL_ERROR "assimp was not found: install it, or set -DAKTIS_ENABLE_ASSIMP=OFF")
  endif()
  target_sources(aktis_files PRIVATE gltf.cpp)
  target_link_libraries(aktis_files PRIVATE assimp::assimp)
else()
  target_sources(aktis_files PRIVATE no_gltf.cpp)
endif()
