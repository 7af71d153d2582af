// Hadoop's configuration files, such as hive-site.xml.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace skep {

struct SiteProperty {
  std::string value;
  std::string file;
};

// Later files override earlier ones, except where those say `final`. Includes are followed, and
// ${...} is expanded, from `overrides` before the files themselves. Throws if a file is malformed.
std::map<std::string, SiteProperty> ReadSiteFiles(
    const std::vector<std::string>& paths, const std::map<std::string, std::string>& overrides);

}  // namespace skep
