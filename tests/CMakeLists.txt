find_package(GTest REQUIRED)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(simulated-device MODULE sim/kernels.cpp sim/module.cpp)

add_library(test-support STATIC support/problem.cpp)
target_link_libraries(test-support PUBLIC liftblas-workload)
add_dependencies(test-support simulated-device)

add_library(test-main STATIC support/main.cpp)
target_link_libraries(test-main PUBLIC test-support GTest::gtest)
target_compile_definitions(test-main PRIVATE LIFTBLAS_HAS_CUDA_MODULE=$<TARGET_EXISTS:liftblas-cuda>)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE test-main)
