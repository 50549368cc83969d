pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET libelf libdw)
pmusim_library(workloads/elf PUBLIC models_os models_gpu_ptx PRIVATE PkgConfig::elfutils iberty z)
# Without this, libiberty's header declares basename at odds with glibc's.
target_compile_definitions(workloads_elf PRIVATE HAVE_DECL_BASENAME=1)

pmusim_library(workloads/build PUBLIC workloads_elf PRIVATE models_gpu_lowering PkgConfig::elfutils)
target_compile_options(workloads_build PRIVATE -O1)
file(GLOB_RECURSE guest_headers CONFIGURE_DEPENDS include/*.h)
pmusim_embed(workloads_build guest_headers.inc ${guest_headers} UNDER ${CMAKE_CURRENT_SOURCE_DIR}/include)
pmusim_embed(workloads_build support.inc ${CMAKE_CURRENT_SOURCE_DIR}/build/guest/openmp.c)

pmusim_library(workloads/synthetic PUBLIC workloads_build PRIVATE models_gpu_isa)
file(GLOB catalogue CONFIGURE_DEPENDS catalogue/*.toml)
pmusim_embed(workloads_synthetic catalogue.inc ${catalogue})
pmusim_embed(workloads_synthetic runtime.inc ${CMAKE_CURRENT_SOURCE_DIR}/synthetic/guest/runtime.c
             ${CMAKE_CURRENT_SOURCE_DIR}/synthetic/guest/gpu_runtime.c)
target_compile_options(workloads_synthetic PRIVATE -O1)
