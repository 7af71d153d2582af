skep_library(fs USES skep_settings PRIVATE skep_net)
foreach(library aws-cpp-sdk-s3 aws-cpp-sdk-core aws-crt-cpp)
  skep_import(${library})
endforeach()

# Each is loaded when its kind of path is first used, so that its libraries never slow start-up.
add_library(skep_s3_client MODULE module/aws_s3_client.cc)
target_link_libraries(skep_s3_client PRIVATE deps::aws-cpp-sdk-s3 deps::aws-cpp-sdk-core
                                             deps::aws-crt-cpp deps::curl)
add_library(skep_http_client MODULE module/curl_http_client.cc)
target_link_libraries(skep_http_client PRIVATE deps::curl)

foreach(module skep_s3_client skep_http_client)
  target_include_directories(${module} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(${module} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  if(NOT SKEP_FUZZ)
    add_dependencies(skep_fs ${module})
  endif()
endforeach()
target_compile_definitions(
  skep_fs PRIVATE SKEP_S3_MODULE="$<TARGET_FILE_NAME:skep_s3_client>"
                  SKEP_HTTP_MODULE="$<TARGET_FILE_NAME:skep_http_client>")
