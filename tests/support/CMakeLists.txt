# Brings its own main, which starts the backends.
add_library(aktis_test_support STATIC experiment.cpp main.cpp statistics.cpp)
target_link_libraries(aktis_test_support PUBLIC aktis_backends GTest::gtest)
