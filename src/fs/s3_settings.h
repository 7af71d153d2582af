// From Hadoop's settings and the environment to a client for a bucket.
#pragma once

#include <string>

#include "fs/s3_client.h"
#include "settings/settings.h"

namespace skep::s3 {

// Throws for a setting that would change how the bucket's objects are kept, and cannot be obeyed.
ClientOptions OptionsFor(const Settings& settings, const std::string& bucket);

// Those who ask with the same options share one client, and so its connections and credentials.
Client& SharedClient(const ClientOptions& options);

}  // namespace skep::s3
