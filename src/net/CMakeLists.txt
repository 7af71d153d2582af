skep_library(net USES skep_settings PRIVATE deps::ssl deps::crypto)

# Loaded when Kerberos is first used, so that its libraries never slow start-up.
skep_import(gssapi_krb5)
skep_import(krb5)
add_library(skep_gssapi MODULE module/mit_gssapi.cc module/ticket_renewal.cc)
target_link_libraries(skep_gssapi PRIVATE deps::gssapi_krb5 deps::krb5)
target_include_directories(skep_gssapi PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(skep_gssapi PROPERTIES CXX_VISIBILITY_PRESET hidden)
if(NOT SKEP_FUZZ)
  add_dependencies(skep_net skep_gssapi)
endif()
target_compile_definitions(skep_net PRIVATE SKEP_GSSAPI_MODULE="$<TARGET_FILE_NAME:skep_gssapi>")
