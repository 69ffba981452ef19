add_library(aktis_probes STATIC probes.cpp)
target_link_libraries(aktis_probes PUBLIC aktis_core PRIVATE aktis_kernels aktis_kokkos)

aktis_add_test(core_test SOURCES boundary_test.cpp maths_test.cpp sampling_test.cpp tables_test.cpp
               LIBRARIES aktis_probes aktis_test_support)
