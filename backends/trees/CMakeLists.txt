find_package(Threads REQUIRED)

add_library(aktis_trees STATIC device_trees.cpp)
target_link_libraries(aktis_trees PUBLIC aktis_scene PRIVATE aktis_kernels aktis_kokkos Threads::Threads)
target_link_libraries(aktis_backends PUBLIC aktis_trees)
