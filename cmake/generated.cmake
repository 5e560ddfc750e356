# The two generated sources: the embedded kernels and the list of subcommands.
set(generated ${PROJECT_BINARY_DIR}/generated)

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.cl)
# The list is a dependency too, so that removing a kernel is noticed.
file(GENERATE OUTPUT ${generated}/kernel_files.txt CONTENT "${kernel_files}")
add_custom_command(
    OUTPUT ${generated}/kernel_files.c
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src -DLIST=${generated}/kernel_files.txt
        -DOUTPUT=${generated}/kernel_files.c -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${kernel_files} ${generated}/kernel_files.txt ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    COMMENT "Embedding kernels"
    VERBATIM)

file(GLOB command_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cli/cmd_*.c)
set(declarations "")
set(rows "")
foreach(file ${command_files})
    get_filename_component(command ${file} NAME_WE)
    string(APPEND declarations "extern const cli_command ${command};\n")
    string(APPEND rows "&${command}, ")
endforeach()
file(GENERATE OUTPUT ${generated}/commands.c CONTENT
    "#include \"cli/cli.h\"\n${declarations}const cli_command *const cli_commands[] = {${rows}NULL};\n")
