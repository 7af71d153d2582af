#include "metastore/thrift/agent.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>

#include <fmt/format.h>

#include "base/strings.h"
#include "settings/resources.h"

namespace skep::hms {
namespace {

// The same for two processes only if their process ids mean the same. Host names would not do,
// since containers may share one.
std::string FindProcessSpace() {
  std::string boot;
  struct stat space = {};
  if (std::ifstream("/proc/sys/kernel/random/boot_id") >> boot &&
      stat("/proc/self/ns/pid", &space) == 0) {
    return fmt::format("{:x}", std::hash<std::string>()(fmt::format("{} {}", boot, space.st_ino)));
  }
  return RandomToken();
}

std::string AgentOfProcess(std::int64_t process) {
  static const std::string kSpace = FindProcessSpace();
  return fmt::format("skep process {} on {}", process, kSpace);
}

}  // namespace

std::string OwnAgent() {
  return AgentOfProcess(getpid());
}

std::int64_t ProcessOfAgent(const std::string& agent) {
  return agent.starts_with("skep process ") ? ParseInt64(Split(agent, ' ').at(2)).value_or(0) : 0;
}

bool IsDeadAgent(const std::string& agent) {
  const std::int64_t process = ProcessOfAgent(agent);
  return process > 0 && agent == AgentOfProcess(process) &&
         kill(static_cast<pid_t>(process), 0) != 0 && errno == ESRCH;
}

}  // namespace skep::hms
