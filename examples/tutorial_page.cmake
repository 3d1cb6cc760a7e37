# Holds docs/tutorial.md to what it shows: its C++ is tutorial.cpp's text, its output and its manifest are the
# program's, and the program runs from a cache that was warmed with that manifest.
# Takes TUTORIAL and SHOAL, the two programs, and WORK, a folder of its own.
file(READ ${CMAKE_CURRENT_LIST_DIR}/../docs/tutorial.md page)
file(READ ${CMAKE_CURRENT_LIST_DIR}/tutorial.cpp source)

# Not as a list of matches, which the code's semicolons would split.
set(rest "${page}")
while(rest MATCHES "```cpp\n([^`]*)```(.*)")
  set(block "${CMAKE_MATCH_1}")
  set(rest "${CMAKE_MATCH_2}")
  string(FIND "${source}" "${block}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "tutorial.cpp does not have this block of the page:\n${block}")
  endif()
endwhile()
if(rest STREQUAL page)
  message(FATAL_ERROR "The page has no C++.")
endif()

function(require_block what text)
  string(FIND "${page}" "```\n${text}```" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "The page does not show the program's ${what}:\n${text}")
  endif()
endfunction()

file(MAKE_DIRECTORY ${WORK})
file(REMOVE ${WORK}/kernels.txt)
execute_process(COMMAND ${CMAKE_COMMAND} -E env SHOAL_RECORD=${WORK}/kernels.txt ${TUTORIAL} host
                OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
require_block(output "${output}")
file(READ ${WORK}/kernels.txt manifest)
require_block(manifest "${manifest}")

execute_process(COMMAND ${SHOAL} warm -f ${WORK}/kernels.txt --arch host --dir ${WORK}/kernels
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} -E env SHOAL_CACHE_DIR=${WORK}/empty
                        SHOAL_READ_ONLY_CACHES=${WORK}/kernels SHOAL_CACHE_ONLY=1 ${TUTORIAL} host
                COMMAND_ERROR_IS_FATAL ANY)
