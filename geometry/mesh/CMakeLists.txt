add_library(aktis_mesh STATIC edges.cpp topology.cpp)
target_link_libraries(aktis_mesh PUBLIC aktis_core)
