aktis_add_library(aktis_core *.cpp)
target_link_libraries(aktis_core PUBLIC aktis_flags fmt::fmt)
