# The CUDA module, named by the toolkit's major version.

set(LIFTBLAS_CUDA_WHEELS "" CACHE STRING "Folders of NVIDIA's wheels to use for a toolkit, from packaging/fetch-cuda")
if(LIFTBLAS_CUDA AND SKBUILD AND NOT LIFTBLAS_CUDA_WHEELS)
  execute_process(COMMAND ${Python_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/packaging/cuda_wheels.py
    OUTPUT_VARIABLE LIFTBLAS_CUDA_WHEELS OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()

set(nvidia_folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/nvidia)
file(REMOVE_RECURSE ${nvidia_folder})
if(LIFTBLAS_CUDA AND LIFTBLAS_CUDA_WHEELS)
  include(cmake/cuda_wheels.cmake)
elseif(LIFTBLAS_CUDA)
  find_package(CUDAToolkit 11.8 QUIET)
endif()
if(NOT TARGET CUDA::cublas OR NOT TARGET CUDA::nvrtc)
  message(STATUS "liftblas: building without the CUDA module, so every call will run on the CPU (it needs "
                 "LIFTBLAS_CUDA=ON, and a CUDA toolkit, 11.8 or later, or NVIDIA's wheels; see docs/installing.md)")
  return()
endif()
message(STATUS "liftblas: building the module for CUDA ${CUDAToolkit_VERSION}")

add_executable(compile-kernels EXCLUDE_FROM_ALL packaging/compile_kernels.cpp)
target_link_libraries(compile-kernels PRIVATE CUDA::nvrtc)
set_target_properties(compile-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY generated)
set(module_folder ${PROJECT_SOURCE_DIR}/src/cuda/module)
set(kernel_images ${PROJECT_BINARY_DIR}/generated/kernel_images.cc)
file(GLOB kernel_sources CONFIGURE_DEPENDS ${module_folder}/steps/*.cu)
# NVRTC looks for a library of its own on the path.
add_custom_command(OUTPUT ${kernel_images} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E env --modify LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:CUDA::nvrtc>
    $<TARGET_FILE:compile-kernels> ${kernel_images} ${module_folder} ${kernel_sources}
  DEPENDS compile-kernels ${kernel_sources} ${module_folder}/kernel_terms.cuh)
# The test of the wheel takes those of the tests' own build.
if(LIFTBLAS_TEST_KERNEL_IMAGES)
  set(kernel_images ${LIFTBLAS_TEST_KERNEL_IMAGES})
endif()

# Of cuSOLVER it needs only the header.
file(GLOB module_sources CONFIGURE_DEPENDS src/cuda/module/*.cpp src/cuda/module/steps/*.cpp)
add_library(liftblas-cuda MODULE ${module_sources})
target_link_libraries(liftblas-cuda PRIVATE liftblas-parts CUDA::cublas CUDA::cudart_static)
set_target_properties(liftblas-cuda PROPERTIES OUTPUT_NAME liftblas-cuda${CUDAToolkit_VERSION_MAJOR})
liftblas_compile_by_folder(liftblas-cuda)
target_sources(liftblas-cuda PRIVATE ${kernel_images})
liftblas_loadable(liftblas-cuda SYMBOLS liftblas_device_module)

if(nvidia_libraries)
  # The wheels' own folders do not last, so the module knows only the one beside it, which installing fills with copies.
  set_target_properties(liftblas-cuda PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/nvidia)
  file(MAKE_DIRECTORY ${nvidia_folder})
  foreach(library IN LISTS nvidia_libraries)
    cmake_path(GET library FILENAME name)
    file(CREATE_LINK ${library} ${nvidia_folder}/${name} SYMBOLIC)
  endforeach()
elseif(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
  set_target_properties(liftblas-cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
