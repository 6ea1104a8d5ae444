find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(WARNING "Building without the benchmarks: they need libbenchmark-dev")
  return()
endif()

add_library(bench-support STATIC harness.cpp trial.cpp)
target_link_libraries(bench-support PUBLIC liftblas-workload blas benchmark::benchmark)

foreach(name overhead routing)
  add_executable(bench-${name} ${name}.cpp)
  target_link_libraries(bench-${name} PRIVATE bench-support)
endforeach()

add_executable(bench-fit fit.cpp)
target_link_libraries(bench-fit PRIVATE liftblas-workload)

add_executable(bench-programs programs.cpp)
target_link_libraries(bench-programs PRIVATE blas)


if(TARGET CUDA::cusolver)
  add_executable(bench-peers peers.cpp lapack_floor.cpp nvblas.cpp resident.cpp)
  target_link_libraries(bench-peers PRIVATE bench-support CUDA::cusolver CUDA::cublas CUDA::cudart_static)
  liftblas_compile_by_folder(bench-peers)
endif()

# By its soname, which needs no development package and so no MPI compiler.
find_library(LIFTBLAS_SCALAPACK NAMES scalapack-openmpi libscalapack-openmpi.so.2.2)
if(LIFTBLAS_SCALAPACK)
  add_executable(bench-scalapack scalapack.cpp)
  target_link_libraries(bench-scalapack PRIVATE ${LIFTBLAS_SCALAPACK})
endif()
