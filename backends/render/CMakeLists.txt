add_library(aktis_render STATIC renderer.cpp)
target_link_libraries(aktis_render PUBLIC aktis_scene PRIVATE aktis_kokkos)
