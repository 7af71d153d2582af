#include "fs/default_location.h"

#include "fs/paths.h"
#include "net/kerberos.h"

namespace skep {

std::string DefaultFileSystem(const Settings& settings) {
  const std::string url = settings.Text("fs.defaultFS");
  return IsRemote(url) && !url.starts_with("file:") ? std::string(RootOf(url)) : "";
}

std::string OnDefaultFileSystem(const Settings& settings, const std::string& path) {
  const std::string root = DefaultFileSystem(settings);
  if (root.empty() || path.empty()) {
    return path;
  }
  const std::size_t slash = path.find('/');
  if (slash != std::string::npos && slash > 0 && path.find(':') == slash - 1) {
    // Such as hdfs:///data.
    const bool lacks_authority = root.starts_with(path.substr(0, slash)) &&
                                 (path.substr(slash).starts_with("///") || !IsRemote(path));
    return lacks_authority
               ? root + "/" + path.substr(std::min(path.find_first_not_of('/', slash), path.size()))
               : path;
  }
  return slash == 0 ? root + path : root + "/user/" + ClusterUser(settings) + "/" + path;
}

}  // namespace skep
