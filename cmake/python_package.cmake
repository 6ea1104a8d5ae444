# What pip installs. A wheel cannot hold links, so each file has the name that is asked for.

foreach(target liftblas-core liftblas-guest liftblas-server liftblas-cuda)
  if(TARGET ${target})
    install(PROGRAMS $<TARGET_FILE:${target}> DESTINATION liftblas/lib)
  endif()
endforeach()
foreach(platform . ${guest_platforms})
  install(PROGRAMS $<TARGET_FILE:liftblas-guest> DESTINATION liftblas/lib/guest/${platform})
endforeach()
install(DIRECTORY ${guest_folder}/i686 DESTINATION liftblas/lib/guest)
install(FILES python/kernel.json DESTINATION ${SKBUILD_DATA_DIR}/share/jupyter/kernels/liftblas)
install(FILES python/_liftblas_command.py python/_liftblas_kernel.py DESTINATION .)
if(NOT TARGET liftblas)
  return()
endif()

# The tool measures the providers against a CPU library, and this machine may have none. So it gets the OpenBLAS that
# NumPy and SciPy use, through a library that gives its functions their plain names.
find_library(LIFTBLAS_SCIPY_OPENBLAS scipy_openblas PATH_SUFFIXES scipy_openblas32/lib REQUIRED)
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${LIFTBLAS_SCIPY_OPENBLAS}
  OUTPUT_VARIABLE exports COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T scipy_[a-z][a-z0-9_]*\n" names "${exports}")
list(TRANSFORM names REPLACE " T scipy_(.+)\n" "SYMBOL(\\1)\n")
list(JOIN names "" lines)
file(CONFIGURE OUTPUT generated/openblas/symbols.inc CONTENT "${lines}")
add_library(plain-openblas SHARED packaging/plain_openblas.S)
target_include_directories(plain-openblas PRIVATE ${PROJECT_BINARY_DIR}/generated/openblas)
target_link_libraries(plain-openblas PRIVATE ${LIFTBLAS_SCIPY_OPENBLAS})
# Lazy, because the version that is installed may lack a function that the tool never calls.
target_link_options(plain-openblas PRIVATE LINKER:-z,lazy)
set_target_properties(plain-openblas PROPERTIES OUTPUT_NAME openblas SOVERSION 0 LINKER_LANGUAGE C
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../../../scipy_openblas32/lib)
target_link_libraries(lapack PRIVATE -Wl,--push-state,--no-as-needed blas plain-openblas -Wl,--pop-state)
# So the BLAS needs no last resort, and building needs no Netlib.
target_link_options(blas PRIVATE
  LINKER:--defsym=reference_RowMajorStrg=RowMajorStrg,--defsym=reference_CBLAS_CallFromC=CBLAS_CallFromC)

# They are in a folder of their own, because liftblas/lib may be put on the library path of other programs.
set_target_properties(blas lapack PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
foreach(target blas lapack plain-openblas)
  install(PROGRAMS $<TARGET_FILE:${target}> DESTINATION liftblas/lib/providers)
endforeach()
add_dependencies(liftblas lapack)
# An RPATH, unlike a RUNPATH, also serves the core's dlopen.
set_target_properties(liftblas PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../lib/providers)
target_link_options(liftblas PRIVATE LINKER:--disable-new-dtags)
# A wheel may be installed on an older system than its builder's.
target_sources(liftblas PRIVATE src/glibc/start_main.cpp src/glibc/old_log.cpp)
liftblas_for_old_glibc(liftblas)
install(TARGETS liftblas DESTINATION liftblas/bin)
