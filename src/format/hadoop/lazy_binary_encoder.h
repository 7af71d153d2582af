// Writing the values of LazyBinarySerDe and LazyBinaryColumnarSerDe.
#pragma once

#include "format/text/checked_encoder.h"

namespace skep::hadoop {

// The columns of both are those of `schema`.
text::EncodedLines EncodeBinaryRows(const FileSchema& schema, const Batch& batch,
                                    text::Misfits& misfits);
text::EncodedLines EncodeBinaryCells(const FileSchema& schema, const Batch& batch,
                                     std::size_t column, text::Misfits& misfits);

}  // namespace skep::hadoop
