// Where XPath means something else to Java's library than to pugixml.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <pugixml.hpp>

namespace skep {

// Hive binds no namespace, and so finds <n:b> by the name b. This makes each such test ask for the
// local name.
std::string MatchLocalNames(std::string_view path);

// A CDATA section and the text around it become one node.
void JoinTextNodes(pugi::xml_document& document);

// pugixml's substring, string-length and translate count bytes. This gives each character of a
// document and a path one byte.
class ByteAlphabet {
 public:
  static bool IsNeededBy(std::string_view path);

  // These throw kLimitExceeded once there are more than 128 characters beyond ASCII.
  std::string Encode(std::string_view text);
  void Encode(pugi::xml_document& document);

  // Returns the text as it is if nothing has been encoded.
  std::string Decode(std::string_view text) const;

 private:
  std::vector<std::string> characters_;
};

}  // namespace skep
