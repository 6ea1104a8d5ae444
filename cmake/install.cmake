# The libraries go in a private folder, so that installing switches nothing. The prefix can be moved.

if(TARGET liftblas-cuda)
  set(cuda_module liftblas-cuda)
endif()
set(private_folder ${CMAKE_INSTALL_LIBDIR}/liftblas)
install(TARGETS liftblas-core liftblas-guest ${cuda_module} LIBRARY DESTINATION ${private_folder} NAMELINK_SKIP)
install(TARGETS liftblas-server RUNTIME DESTINATION ${private_folder})
if(nvidia_libraries)
  install(FILES ${nvidia_libraries} DESTINATION ${private_folder}/nvidia)
endif()

# A provider must find the core when it is loaded through a link, and $ORIGIN is then the link's folder. So the
# alternatives put liftblas-SONAME beside their link, and the real folder serves links that are made by hand. That is
# known only at install time, when the RUNPATH cannot grow, so fronts.cmake keeps room for it.
foreach(provider blas blas64 lapack lapack64)
  install(TARGETS ${provider} LIBRARY DESTINATION ${private_folder})
  install(CODE "set(folder [[${private_folder}]])\nset(soname $<TARGET_SONAME_FILE_NAME:${provider}>)")
  install(CODE [[
    get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
    get_filename_component(folder "${folder}" ABSOLUTE BASE_DIR "${prefix}")
    set(runpath "$ORIGIN:$ORIGIN/liftblas-${soname}")
    # What follows a colon would be searched for in the working folder.
    if(NOT folder MATCHES ":")
      string(APPEND runpath ":${folder}")
    endif()
    file(RPATH_SET FILE "$ENV{DESTDIR}${folder}/${soname}" NEW_RPATH "${runpath}")
  ]])
endforeach()

install(DIRECTORY ${guest_folder} DESTINATION ${private_folder})

install(PROGRAMS alternatives/alternatives DESTINATION ${private_folder})
file(COPY alternatives/alternatives DESTINATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS alternatives/alternatives)

install(FILES include/liftblas.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/cblas.h DESTINATION ${private_folder}/include)

file(RELATIVE_PATH include_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(own_packages liftblas.pc liftblas64.pc liftblas-lapack.pc liftblas-lapack64.pc)
foreach(file ${own_packages} blas.pc lapack.pc liftblas-config.cmake)
  configure_file(cmake/templates/${file}.in generated/${file} @ONLY)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file(generated/liftblas-config-version.cmake COMPATIBILITY AnyNewerVersion)
set(generated ${PROJECT_BINARY_DIR}/generated)
list(TRANSFORM own_packages PREPEND ${generated}/)
install(FILES ${own_packages} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${generated}/blas.pc ${generated}/lapack.pc DESTINATION ${private_folder})
install(FILES ${generated}/liftblas-config.cmake ${generated}/liftblas-config-version.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/liftblas)

if(TARGET liftblas)
  install(TARGETS liftblas)
  install(FILES docs/liftblas.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES src/tool/completion.bash RENAME liftblas DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
