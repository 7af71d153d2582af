// The reports of `skep doctor`, as text for a terminal, or as JSON.
#pragma once

#include <string>
#include <vector>

#include "skep/doctor.h"

namespace skep::cli {

std::string DoctorText(const std::vector<TableReport>& reports);
std::string DoctorJson(const std::vector<TableReport>& reports);

}  // namespace skep::cli
