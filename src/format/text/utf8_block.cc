#include "format/text/utf8_block.h"

#include <simdjson.h>

namespace skep::text {

bool IsUtf8Block(std::string_view text) {
  return simdjson::validate_utf8(text.data(), text.size());
}

}  // namespace skep::text
