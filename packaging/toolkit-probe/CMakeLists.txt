# Writes the file `version` if CMake finds a CUDA toolkit that has all that the module needs.
cmake_minimum_required(VERSION 3.25)
project(toolkit-probe LANGUAGES C)

find_package(CUDAToolkit 11.8)
if(TARGET CUDA::cublas AND TARGET CUDA::cusolver AND TARGET CUDA::nvrtc AND TARGET CUDA::cudart_static)
  file(WRITE ${PROJECT_BINARY_DIR}/version "${CUDAToolkit_VERSION_MAJOR} ${CUDAToolkit_VERSION_MINOR}")
endif()
