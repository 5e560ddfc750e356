# Script: writes the files named in the file LIST to OUTPUT, as the table of gpu/kernel_files.h.
file(READ ${LIST} files)
set(arrays "")
set(rows "")
foreach(file ${files})
    file(RELATIVE_PATH path ${ROOT} ${file})
    string(MAKE_C_IDENTIFIER "text_${path}" name)
    file(READ ${file} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND arrays "static const char ${name}[] = \"${escaped}\";\n")
    string(APPEND rows "    {\"${path}\", ${name}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"gpu/kernel_files.h\"\n${arrays}"
    "const kernel_file kernel_files[] = {\n${rows}    {0, 0}};\n")
