#include "base/process.h"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <chrono>

#include "base/environment.h"

namespace skep {

const std::string& UserName() {
  static const std::string kName = []() -> std::string {
    if (auto name = EnvironmentOr("HADOOP_USER_NAME", EnvironmentOr("USER", "")); !name.empty()) {
      return name;
    }
    const passwd* account = getpwuid(geteuid());
    return account != nullptr ? account->pw_name : std::to_string(geteuid());
  }();
  return kName;
}

const std::string& HostName() {
  static const std::string kName = [] {
    utsname system = {};
    return std::string(uname(&system) == 0 ? system.nodename : "localhost");
  }();
  return kName;
}

std::int64_t NowMillis() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace skep
