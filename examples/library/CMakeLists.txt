cmake_minimum_required(VERSION 3.22)
project(LibraryExample LANGUAGES CXX)

find_package(Aktis 0.1 REQUIRED)

add_executable(plain plain.cpp)
target_link_libraries(plain PRIVATE Aktis::aktis)

# Only a program with kernels of its own needs the rest.
find_package(Kokkos REQUIRED HINTS ${Aktis_KOKKOS_DIR})
add_executable(with_kokkos with_kokkos.cpp)
target_link_libraries(with_kokkos PRIVATE Aktis::aktis)
if(Kokkos_VERSION VERSION_GREATER_EQUAL 4 OR NOT Kokkos_INCLUDE_DIRS)
  target_link_libraries(with_kokkos PRIVATE Kokkos::kokkos)
else()
  # Debian's Kokkos 3.4, from Trilinos: its targets name an include folder that does not exist.
  find_library(KOKKOS_CORE NAMES trilinos_kokkoscore kokkoscore HINTS ${Kokkos_LIBRARY_DIRS} REQUIRED)
  target_include_directories(with_kokkos SYSTEM PRIVATE ${Kokkos_INCLUDE_DIRS})
  target_link_libraries(with_kokkos PRIVATE ${KOKKOS_CORE})
endif()
