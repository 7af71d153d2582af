find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

# Declares the shared library `library` of the environment as the target deps::<library>.
function(skep_import library)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  add_library(deps::${library} SHARED IMPORTED GLOBAL)
  set_target_properties(deps::${library} PROPERTIES IMPORTED_LOCATION ${${library}_LIBRARY})
endfunction()

foreach(library duckdb orc parquet arrow sqlite3 absl_crc32c absl_strings absl_time absl_time_zone edit hwy utf8proc
                pcre2-8 pugixml crypto z deflate bz2 lzma zstd snappy lz4 simdjson iconv curl pq)
  skep_import(${library})
endforeach()

# The loader looks for each symbol in every library in turn, and most of those it looks for are
# DuckDB's. So the program starts sooner if that library comes first.
target_link_options(deps::duckdb INTERFACE ${duckdb_LIBRARY})

# Only targets that link deps::duckdb can find its headers, so a stray include fails to compile.
find_path(DUCKDB_SOURCE src/include/duckdb.hpp PATH_SUFFIXES duckdb-source REQUIRED)
foreach(folder src/include extension/core_functions/include extension/parquet/include
               third_party/parquet third_party/thrift third_party/utf8proc/include)
  target_include_directories(deps::duckdb SYSTEM INTERFACE ${DUCKDB_SOURCE}/${folder})
endforeach()

find_path(ZONEINFO_DIR GMT PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES share/zoneinfo REQUIRED)
