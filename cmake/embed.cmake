# Script mode: writes OUTPUT, the table of base/embedded.h, from FILES (separated by |) under ROOT.
string(REPLACE "|" ";" files "${FILES}")
set(arrays "")
set(rows "")
set(index 0)
foreach(path IN LISTS files)
  file(READ "${ROOT}/${path}" digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", (const char *)file${index}, sizeof file${index} - 1},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}"
  "#include \"base/embedded.h\"\n${arrays}const embedded_file embedded_files[] = {\n${rows}    {0}};\n")
