# Reads routines.txt, for the generators. It sets `routines` to the names, and for each routine R:
#   R_clblast, R_cblas   lists of precision letters
#   R_arguments          its arguments' names
# and for each argument A:
#   R_A_role             option, size, shape, scalar or operand
#   R_A_mark             real, widened, each, strided or nothing
# and for each operand:
#   R_A_slot             its index in compat_call.operands
#   R_A_access, R_A_form, R_A_extents
#   R_A_step             increment, leading or nothing: what comes with its address

set(precision_h HONE_HALF)
set(precision_s HONE_SINGLE)
set(precision_d HONE_DOUBLE)
set(precision_c HONE_COMPLEX_SINGLE)
set(precision_z HONE_COMPLEX_DOUBLE)

# Sets `name`, and the variables of that argument.
macro(read_argument routine word)
  if(${word} MATCHES "^(in|out|inout):([a-z0-9]+):([a-z]+)\\((.+)\\):?(each|strided|)$")
    set(name ${CMAKE_MATCH_2})
    set(key ${routine}_${name})
    set(${key}_role operand)
    set(${key}_access ${CMAKE_MATCH_1})
    set(${key}_form ${CMAKE_MATCH_3})
    set(${key}_extents ${CMAKE_MATCH_4})
    set(${key}_mark "${CMAKE_MATCH_5}")
    set(${key}_slot ${slot})
    math(EXPR slot "${slot} + 1")
    if(${key}_form STREQUAL "vector")
      set(${key}_step increment)
    elseif(${key}_form MATCHES "^(matrix|triangle|band)$")
      set(${key}_step leading)
    endif()
  elseif(${word} MATCHES "^(alpha|beta):?(real|widened|each|)$")
    set(name ${CMAKE_MATCH_1})
    set(${routine}_${name}_role scalar)
    set(${routine}_${name}_mark "${CMAKE_MATCH_2}")
  else()
    set(name ${${word}})
    if(name MATCHES "^(layout|side|triangle|op_a|op_b|diagonal)$")
      set(${routine}_${name}_role option)
    elseif(name MATCHES "^(m|n|k|below|above|count|filters)$")
      set(${routine}_${name}_role size)
    elseif(name STREQUAL "shape")
      set(${routine}_${name}_role shape)
    else()
      message(FATAL_ERROR "routines.txt: ${routine} has the unknown argument ${name}")
    endif()
  endif()
endmacro()

file(READ ${CMAKE_CURRENT_LIST_DIR}/routines.txt table)
string(REGEX REPLACE "#[^\n]*" "" table "${table}")
string(REPLACE "\n " " " table "${table}")
string(REGEX MATCHALL "[^\n]+" rows "${table}")
set(routines "")
foreach(row IN LISTS rows)
  string(REGEX MATCHALL "[^ ]+" words "${row}")
  list(POP_FRONT words routine in_clblast in_cblas)
  list(APPEND routines ${routine})
  string(REGEX MATCHALL "[sdczh]" ${routine}_clblast ${in_clblast})
  string(REGEX MATCHALL "[sdczh]" ${routine}_cblas ${in_cblas})
  set(slot 0)
  foreach(text IN LISTS words)
    read_argument(${routine} text)
    list(APPEND ${routine}_arguments ${name})
  endforeach()
endforeach()
