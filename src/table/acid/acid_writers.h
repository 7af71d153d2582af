// Writing a full ACID table's events.
#pragma once

#include <memory>
#include <vector>

#include "table/acid/deletes.h"
#include "table/commit/publication.h"

namespace skep {

// Takes plain rows, and writes them as the insert events of one write, numbered from 0.
std::unique_ptr<FileWriter> CreateInsertWriter(std::unique_ptr<OutputFile> file,
                                               const FileSchema& schema, acid::WriteId write,
                                               std::int32_t bucket_property);

// Puts an operation in front of a batch's row ids and writes, as an event writer takes them.
ColumnView OperationColumn(std::int32_t operation);

// One file of delete events, which must be added in order.
class DeleteFileWriter {
 public:
  DeleteFileWriter(Publication& publication, const FilePlace& place, const FileSchema& schema,
                   int bucket);

  void Add(const DeleteEvent& event);
  StagedFile Finish();

 private:
  void Flush();

  StagedFile file_;
  std::unique_ptr<FileWriter> writer_;
  std::vector<std::int64_t> writes_;
  std::vector<std::int32_t> buckets_;
  std::vector<std::int64_t> rows_;
  std::vector<std::int64_t> deleters_;
};

// Gathers staged files into a staged base or delta, and returns its path. It is durable.
std::string StageDirectory(Publication& publication, const Table& table, const FilePlace& place,
                           const std::vector<StagedFile>& files, bool compacted_base = false);

}  // namespace skep
