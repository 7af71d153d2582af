// The ids of the fields in manifest lists and manifests, from Iceberg's specification.
#pragma once

namespace skep::iceberg::field {

enum ManifestField {
  kManifestPath = 500,
  kManifestLength = 501,
  kSpecId = 502,
  kAddedSnapshot = 503,
  kAddedFiles = 504,
  kExistingFiles = 505,
  kDeletedFiles = 506,
  kPartitions = 507,
  kSummary = 508,
  kContainsNull = 509,
  kLowerBound = 510,
  kUpperBound = 511,
  kAddedRows = 512,
  kExistingRows = 513,
  kDeletedRows = 514,
  kManifestSequence = 515,
  kMinSequence = 516,
  kManifestContent = 517,
  kContainsNan = 518,
};

enum EntryField {
  kStatus = 0,
  kSnapshot = 1,
  kDataFile = 2,
  kSequence = 3,
  kFileSequence = 4,
  kPath = 100,
  kFormat = 101,
  kPartition = 102,
  kRecordCount = 103,
  kFileSize = 104,
  kColumnSizes = 108,
  kValueCounts = 109,
  kNullCounts = 110,
  kLowerBounds = 125,
  kUpperBounds = 128,
  kKeyMetadata = 131,
  kSplitOffsets = 132,
  kContent = 134,
  kEqualityIds = 135,
  kNanCounts = 137,
  kSortOrder = 140,
  kReferencedFile = 143,
  kContentOffset = 144,
  kContentSize = 145,
};

}  // namespace skep::iceberg::field
