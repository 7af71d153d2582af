// What Hadoop's settings and the environment mean for a WebHDFS request.
#pragma once

#include <string>
#include <vector>

#include "settings/settings.h"

namespace skep::webhdfs {

// The name nodes that may serve `path`, as URLs with no path. Throws if none is known, or if the
// settings ask for a kind of security that Skep cannot give on the way to them.
std::vector<std::string> NameNodesOf(const Settings& settings, const std::string& path);

// The header for one request to such a URL, or nothing without Kerberos. A data node needs none:
// the name node's redirection carries a delegation token.
std::string AuthorizationFor(const Settings& settings, const std::string& name_node);

// These three are parameters of a URL, each with its leading '&'.
std::string UserParameters(const Settings& settings);
std::string NewFileParameters(const Settings& settings);
std::string NewDirectoryParameters(const Settings& settings);

}  // namespace skep::webhdfs
