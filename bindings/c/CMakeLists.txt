# Builds libcahr.a with cargo, and offers it as the target cahr::cahr. docs/firmware.md has the options.
cmake_minimum_required(VERSION 3.20)
project(cahr VERSION 0.1.0 LANGUAGES NONE)

if(CMAKE_CROSSCOMPILING OR CAHR_TARGET)
    set(default_materials n87)
else()
    set(default_materials all-materials)
endif()
set(CAHR_TARGET "" CACHE STRING "Rust's name for the target, such as thumbv7em-none-eabihf; empty for this machine")
set(CAHR_MATERIALS ${default_materials} CACHE STRING "The built-in materials, such as n87;3c95, or all-materials")
set(CAHR_RUSTFLAGS "" CACHE STRING "More options for rustc, such as -Ctarget-cpu=cortex-m4")
if(CMAKE_CROSSCOMPILING AND NOT CAHR_TARGET)
    message(FATAL_ERROR "A cross build needs Rust's name for its target, such as -DCAHR_TARGET=thumbv7em-none-eabihf")
endif()
find_program(CAHR_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(target_folder "${PROJECT_BINARY_DIR}/cargo")
if(DEFINED ENV{CARGO_TARGET_DIR})
    get_filename_component(target_folder "$ENV{CARGO_TARGET_DIR}" ABSOLUTE BASE_DIR "${PROJECT_BINARY_DIR}")
endif()
string(TOLOWER "${CAHR_MATERIALS}" features)
string(REPLACE ";" "," features "${features}")
set(options --release --locked --no-default-features "--features=${features}" "--target-dir=${target_folder}")
if(CAHR_TARGET)
    list(APPEND options "--target=${CAHR_TARGET}")
endif()
if(CAHR_RUSTFLAGS)
    list(APPEND options "--config=target.'cfg(all())'.rustflags='${CAHR_RUSTFLAGS}'")
endif()
if(CAHR_TARGET MATCHES "-msvc$" OR (CMAKE_HOST_WIN32 AND NOT CAHR_TARGET AND NOT MINGW))
    set(name cahr.lib)
else()
    set(name libcahr.a)
endif()

# Cargo knows what has changed, so it is always asked.
add_custom_target(cahr_build ALL
    COMMAND "${CAHR_CARGO}" build ${options}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${target_folder}/${CAHR_TARGET}/release/${name}" "${PROJECT_BINARY_DIR}"
    BYPRODUCTS "${PROJECT_BINARY_DIR}/${name}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM
)
add_library(cahr::cahr STATIC IMPORTED GLOBAL)
set_target_properties(cahr::cahr PROPERTIES
    IMPORTED_LOCATION "${PROJECT_BINARY_DIR}/${name}"
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include"
)
add_dependencies(cahr::cahr cahr_build)

install(FILES "${PROJECT_BINARY_DIR}/${name}" DESTINATION lib)
install(FILES include/cahr.h DESTINATION include)
