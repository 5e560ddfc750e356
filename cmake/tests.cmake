# One program for each tests/**/test_*.c. The other C files under tests/ are helpers that all of
# them may call, except tests/mock/<name>.c, which becomes a loadable library.
find_library(cmocka_LIBRARY cmocka)
if(NOT cmocka_LIBRARY)
    message(STATUS "cmocka is not installed, so the tests are not built")
    return()
endif()
enable_testing()

file(GLOB_RECURSE helper_sources CONFIGURE_DEPENDS tests/*.c)
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/test_*.c)
file(GLOB mock_sources CONFIGURE_DEPENDS tests/mock/*.c)
list(REMOVE_ITEM helper_sources "" ${test_sources} ${mock_sources})

add_library(tyto_test_support STATIC ${helper_sources})
target_include_directories(tyto_test_support PUBLIC tests)
target_compile_definitions(tyto_test_support PUBLIC
    TYTO_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TYTO_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(tyto_test_support PUBLIC tyto_cli ${cmocka_LIBRARY})

foreach(source ${test_sources})
    # tests/gpu/test_cache.c is the test gpu_cache and the program build/tests/test_gpu_cache.
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/tests ${source})
    string(REGEX REPLACE "test_([^/]*)\\.c$" "\\1" name ${name})
    string(REPLACE "/" "_" name ${name})
    add_executable(test_${name} ${source})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
    target_link_libraries(test_${name} PRIVATE tyto_test_support)
    add_dependencies(test_${name} tyto)
    add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600
        ENVIRONMENT TYTO_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
endforeach()
