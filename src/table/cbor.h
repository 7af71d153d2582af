// What the processes of a job send each other is CBOR. Unlike JSON text, it can hold paths and
// partition values that are not UTF-8.

#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "fs/file_system.h"

namespace skep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileInfo, path, size, modified)

inline std::string ToBytes(const nlohmann::json& record) {
  std::string bytes;
  nlohmann::json::to_cbor(record, bytes);
  return bytes;
}

}  // namespace skep
