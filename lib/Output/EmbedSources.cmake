# Writes each of FILES to OUTPUT as the initialiser of a RuntimeSource.
set(initialisers "")
foreach(path IN LISTS FILES)
  file(READ ${path} text)
  string(APPEND initialisers "{\"${path}\", R\"ingot(${text})ingot\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${initialisers}")
