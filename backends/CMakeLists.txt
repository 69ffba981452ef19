option(AKTIS_ENABLE_KOKKOS_KERNELS "Build `aktis predict`, which needs Kokkos Kernels" ON)

# What a Simulation needs is a library of its own, so that its tests can be built without the rest.
set(transport bvh/*.cpp device/*.cpp sources/*.cpp transport/*.cpp)
aktis_add_library(aktis_transport ${transport})
target_link_libraries(aktis_transport PUBLIC aktis_geometry Threads::Threads PRIVATE Boost::headers)
aktis_add_component(aktis_transport kernels SOURCES *.kokkos.cpp LIBRARIES aktis_kokkos)

aktis_add_library(aktis_backends *.cpp)
aktis_remove_sources(aktis_backends others ${transport})
target_link_libraries(aktis_backends PUBLIC aktis_transport PRIVATE Boost::headers)

aktis_find_optional(AKTIS_ENABLE_KOKKOS_KERNELS KokkosKernels)
if(AKTIS_ENABLE_KOKKOS_KERNELS)
  set(kokkos_kernels Kokkos::kokkoskernels)
  if(NOT TARGET Kokkos::kokkoskernels)
    # Debian's, from Trilinos: as with its Kokkos, the targets are of no use.
    find_library(AKTIS_KOKKOS_KERNELS NAMES trilinos_kokkoskernels kokkoskernels
                 HINTS ${KokkosKernels_LIBRARY_DIRS} REQUIRED)
    set(kokkos_kernels ${AKTIS_KOKKOS_KERNELS})
  endif()
endif()
aktis_add_component(aktis_backends sparse_product IF AKTIS_ENABLE_KOKKOS_KERNELS
                    SOURCES maps/predict/sparse_product.kokkos.cpp
                    ELSE maps/predict/no_sparse_product.cpp LIBRARIES ${kokkos_kernels} aktis_kokkos)
aktis_add_component(aktis_backends kernels SOURCES *.kokkos.cpp LIBRARIES aktis_kokkos)
