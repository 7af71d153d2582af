// Lets the calls that read the same JSON share one parse of it. Scripts often call get_json_object
// on a column once for each field, and the calls come one after another, each for a batch of rows.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "functions/json.h"

namespace skep {

// One for each kernel. What it parses is kept for the other kernels on its thread, if there are
// any.
class SharedJson {
 public:
  struct Parsed {
    JsonDocument* document = nullptr;  // Null if the text is malformed.
    JsonDocument::Node root = JsonDocument::kRoot;
  };

  // To be called before each batch, on the thread that will parse it.
  void StartBatch();
  // Valid until the next call, and no longer than the text.
  Parsed Parse(std::string_view text);

 private:
  class Kept;

  JsonDocument own_;
  std::shared_ptr<Kept> kept_;
  bool is_shared_ = false;
  std::uint64_t round_ = 0;  // Kept's, at this kernel's last batch.
};

}  // namespace skep
