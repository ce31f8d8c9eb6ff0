# A script. It writes FILES, which are relative to ROOT, as C++ initializers in OUTPUT.
set(initializers "")
foreach(path IN LISTS FILES)
  file(READ ${ROOT}/${path} text)
  string(APPEND initializers "{\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${initializers}")
