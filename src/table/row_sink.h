// Where the engine delivers the rows of a statement that writes.
#pragma once

#include <memory>

#include "skep/column.h"

namespace skep {

class RowSink {
 public:
  // Used by one thread at a time.
  class LocalSink {
   public:
    virtual ~LocalSink() = default;

    virtual void Write(const Batch& batch) = 0;
    // Called after the last batch.
    virtual void Flush() = 0;
  };

  virtual ~RowSink() = default;

  // Safe to call from several threads.
  virtual std::unique_ptr<LocalSink> NewLocalSink() = 0;
};

}  // namespace skep
