# shortcuts.cmake has found Python already. Each further search would start it several times.
set(Python3_FOUND TRUE)
