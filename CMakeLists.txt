cmake_minimum_required(VERSION 3.25)
project(pmusim VERSION 0.2.0 LANGUAGES CXX)

option(PMUSIM_TESTS "Build the tests" OFF)
option(PMUSIM_WERROR "Treat the compiler's warnings as errors" OFF)
option(PMUSIM_SANITIZE "Check with ASan and UBSan, and build the fuzzer; needs Clang" OFF)
option(PMUSIM_CHECK_ALONE "Compile each header too; for scripts/check-alone" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${PMUSIM_WERROR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# A folder's files are small beside the headers that they share, and the core's units inline into its pass.
option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)

# Contraction would make simulated results depend on the host's instruction set.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
                    -ffp-contract=off)

include(cmake/host.cmake)

if(PMUSIM_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth
                      -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -gline-tables-only -Wno-everything
                      -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/cmake/sanitizer_ignorelist.txt)
  add_link_options(-fsanitize=address,undefined,fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(range-v3 REQUIRED)

include(GNUInstallDirs)
include(cmake/embed.cmake)
include(cmake/layers.cmake)
foreach(folder support models workloads pmu sim analysis studies cli)
  add_subdirectory(${folder})
endforeach()

add_subdirectory(packaging)

if(PMUSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(PMUSIM_CHECK_ALONE)
  include(cmake/alone.cmake)
endif()
