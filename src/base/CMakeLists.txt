skep_library(base USES fmt::fmt Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
