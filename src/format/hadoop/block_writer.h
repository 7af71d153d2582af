// Writes a SequenceFile or an RCFile from any number of threads, each of which makes whole blocks.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "format/hadoop/container.h"
#include "format/text/checked_encoder.h"

namespace skep::hadoop {

// Gathers rows, for one thread at a time.
class BlockBuilder {
 public:
  // Takes records that are ready to follow a marker.
  using Emit = std::function<void(std::string_view)>;

  virtual ~BlockBuilder() = default;

  // Returns about how many bytes the rows took.
  virtual std::size_t Add(const Batch& batch, text::Misfits& misfits, const Emit& emit) = 0;
  virtual void Flush(const Emit& emit) = 0;
};

// Throws if a row has this many bytes, and readers could not take it.
void CheckRowSize(std::size_t bytes);

// It gives the header its marker.
std::unique_ptr<FileWriter> MakeBlockWriter(
    std::unique_ptr<OutputFile> file, Header header, const Settings& settings,
    std::function<std::unique_ptr<BlockBuilder>()> make_builder);

}  // namespace skep::hadoop
