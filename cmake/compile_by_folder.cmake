# Reading the standard headers takes most of the time of both the compiler and clang-tidy, so the sources that a target
# has in one folder are compiled together. Their private names must therefore differ.
function(liftblas_compile_by_folder)
  foreach(target IN LISTS ARGV)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${LIFTBLAS_COMPILE_BY_FOLDER} UNITY_BUILD_MODE GROUP)
    # GCC takes every included file for a header.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP "in_${group}")
    endforeach()
  endforeach()
endfunction()
