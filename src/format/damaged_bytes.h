// What a decoder throws where it does not know the name of its file.
#pragma once

#include <stdexcept>

namespace skep {

// Each format turns this into an error that names the file.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace skep
