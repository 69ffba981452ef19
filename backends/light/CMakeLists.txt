add_library(aktis_light STATIC atlas_plan.cpp)
target_link_libraries(aktis_light PUBLIC aktis_scene)
