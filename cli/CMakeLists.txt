find_package(CLI11 REQUIRED)

add_compile_options(-O1)
pmusim_library(cli/json PUBLIC analysis_json studies_audit)
pmusim_library(cli/text PUBLIC cli_json studies_gate studies_lab studies_sweep studies_validation)
pmusim_library(cli INTERFACE pmu_sampling
               PRIVATE cli_text analysis_export studies_counting studies_experiment studies_replay CLI11::CLI11)
set_target_properties(cli PROPERTIES EXPORT_NAME pmusim)
target_compile_features(cli PUBLIC cxx_std_20)
add_executable(pmusim main/main.cpp)
target_link_libraries(pmusim PRIVATE cli)
foreach(compiler cc c++ nvcc mpicc mpicxx)
  file(CREATE_LINK pmusim ${PROJECT_BINARY_DIR}/pmusim-${compiler} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/pmusim-${compiler} TYPE BIN COMPONENT program)
endforeach()
# The parser is slow to compile, so it is a unit of its own. It must not drop to -O0: the linker keeps the first copy of
# each inline function, such as std::string's, and would take this file's for the whole program.
set_source_files_properties(command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
