add_library(aktis_mesh STATIC bounds.cpp cavities.cpp degenerate.cpp edges.cpp polygon.cpp
            topology.cpp weld.cpp winding.cpp)
target_link_libraries(aktis_mesh PUBLIC aktis_core)
