// The fuzzers' properties, on the same few thousand mutations of their seeds every time.
#include <cstdlib>
#include <fstream>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "fuzz/properties.h"

namespace skep::fuzz {
namespace {

// One on each line.
std::vector<std::string> ReadSeeds(const std::string& name) {
  std::ifstream file(std::string(SKEP_SEEDS_DIR) + "/" + name + ".txt");
  std::vector<std::string> seeds;
  for (std::string line; std::getline(file, line);) {
    seeds.push_back(line);
  }
  return seeds;
}

// Puts a random byte, or a piece of some seed, in the place of a few bytes.
void Mutate(std::string& input, const std::vector<std::string>& seeds, std::mt19937& random) {
  const std::string& donor = seeds[random() % seeds.size()];
  const std::size_t from = random() % (donor.size() + 1);
  const std::size_t length = random() % 16;
  const std::string piece =
      random() % 4 == 0 ? std::string(1, static_cast<char>(random())) : donor.substr(from, length);
  const std::size_t at = random() % (input.size() + 1);
  input.replace(at, random() % 8, piece);
}

void TryMutations(const std::string& name, void (*property)(std::string_view),
                  std::size_t rounds = 5000) {
  rounds *= std::getenv("SKEP_FULL_SWEEP") != nullptr ? 50 : 1;
  const std::vector<std::string> seeds = ReadSeeds(name);
  ASSERT_FALSE(seeds.empty());
  std::mt19937 random(1);
  for (std::size_t round = 0; round < rounds; ++round) {
    std::string input = seeds[round % seeds.size()];
    for (std::size_t left = round / seeds.size() % 4; left > 0; --left) {
      Mutate(input, seeds, random);
    }
    ASSERT_NO_THROW(property(input)) << testing::PrintToString(input);
  }
}

TEST(Seeded, Hiveql) {
  TryMutations("hiveql", CheckHiveql);
}

TEST(Seeded, DirectoryNames) {
  TryMutations("directory_names", CheckDirectoryNames);
}

TEST(Seeded, TextTables) {
  TryMutations("text_tables", CheckTextTables, 2000);
}

TEST(Seeded, AvroFiles) {
  TryMutations("avro_files", CheckAvroFiles);
}

TEST(Seeded, HadoopFiles) {
  TryMutations("hadoop_files", CheckHadoopFiles, 2000);
}

TEST(Seeded, FramedStreams) {
  TryMutations("framed_streams", CheckFramedStreams, 2000);
}

TEST(Seeded, ParquetPages) {
  TryMutations("parquet_pages", CheckParquetPages, 2000);
}

TEST(Seeded, ClusterFiles) {
  TryMutations("cluster_files", CheckClusterFiles, 2000);
}

TEST(Seeded, IcebergMetadata) {
  TryMutations("iceberg_metadata", CheckIcebergMetadata);
}

TEST(Seeded, JavaPatterns) {
  TryMutations("java_patterns", CheckJavaPatterns);
}

TEST(Seeded, ImportedText) {
  TryMutations("imported_text", CheckImportedText, 500);
}

}  // namespace
}  // namespace skep::fuzz
