// What `skep backup` prints.
#pragma once

#include <string>

#include "skep/backup.h"

namespace skep::cli {

std::string BackupText(const BackupReport& report, const std::string& destination);

}  // namespace skep::cli
