# The libraries go in a private folder, so that installing switches nothing. No installed file names the prefix, so
# that it can be moved.

if(TARGET liftblas-cuda)
  set(cuda_module liftblas-cuda)
  set_target_properties(liftblas-cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

if(SKBUILD)
  # A wheel cannot hold links, so each file has the name that is asked for.
  foreach(target blas liftblas-core liftblas-wheels ${cuda_module})
    install(PROGRAMS $<TARGET_FILE:${target}> DESTINATION liftblas/lib)
  endforeach()
  install(FILES python/kernel.json DESTINATION ${SKBUILD_DATA_DIR}/share/jupyter/kernels/liftblas)
  return()
endif()

set(private_folder ${CMAKE_INSTALL_LIBDIR}/liftblas)
install(TARGETS blas blas64 LIBRARY DESTINATION ${private_folder})
install(TARGETS liftblas-core liftblas-wheels ${cuda_module} LIBRARY DESTINATION ${private_folder} NAMELINK_SKIP)
install(PROGRAMS alternatives/alternatives DESTINATION ${private_folder})
file(COPY alternatives/alternatives DESTINATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS alternatives/alternatives)

install(FILES include/liftblas.h include/liftblas_device.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/cblas.h DESTINATION ${private_folder}/include)

file(RELATIVE_PATH include_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(file liftblas.pc liftblas64.pc blas.pc liftblas-config.cmake)
  configure_file(cmake/templates/${file}.in generated/${file} @ONLY)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file(generated/liftblas-config-version.cmake COMPATIBILITY AnyNewerVersion)
set(generated ${PROJECT_BINARY_DIR}/generated)
install(FILES ${generated}/liftblas.pc ${generated}/liftblas64.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${generated}/blas.pc DESTINATION ${private_folder})
install(FILES ${generated}/liftblas-config.cmake ${generated}/liftblas-config-version.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/liftblas)

if(TARGET liftblas)
  install(TARGETS liftblas)
  install(FILES docs/liftblas.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES src/tool/completion.bash RENAME liftblas DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
