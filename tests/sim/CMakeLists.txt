# Netlib's code is linked in and hidden: a BLAS or LAPACK found at run time would be liftblas itself.
find_library(LIFTBLAS_SIM_LAPACK liblapack_pic.a REQUIRED DOC "Netlib's LAPACK, from liblapack-dev")
find_library(LIFTBLAS_SIM_BLAS blas/libblas.a REQUIRED DOC "Netlib's BLAS, from libblas-dev")

file(GLOB sim_sources CONFIGURE_DEPENDS *.cpp steps/*.cpp)
add_library(simulated-device MODULE ${sim_sources})
target_link_libraries(simulated-device PRIVATE ${LIFTBLAS_SIM_LAPACK} ${LIFTBLAS_SIM_BLAS})
liftblas_compile_by_folder(simulated-device)
if(LIFTBLAS_SANITIZE)
  target_link_options(simulated-device PRIVATE LINKER:--exclude-libs=ALL,-z,nodelete)
else()
  target_sources(simulated-device PRIVATE old_libm.S)
  liftblas_loadable(simulated-device SYMBOLS liftblas_device_module liftblas_sim_controls)
endif()
