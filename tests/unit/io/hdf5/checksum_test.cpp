// Damage to an HDF5 file is refused, wherever it lies.
#include <gmock/gmock.h>

#include <numeric>

#include "core/base/error.hpp"
#include "io/hdf5/reader.hpp"
#include "tests/support/files.hpp"

namespace aktis::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Checksums : public testing::Test {
 protected:
  void write(const std::vector<std::int32_t>& numbers) const {
    hdf5::Writer file(path, path);
    file.add_attribute("kind", "sample");
    file.add_attribute("seed", 0x123456789);
    file.add_column("rows/track", numbers, "ns");
    file.add_column<double>("rows/sum", {2.5});
    file.add_text("config", std::string(700, 'c'));
    file.add_texts("names", {"air", "", "water"});
    file.close();
  }

  /// All that `write` stored, as one text.
  std::string contents() const {
    const hdf5::Reader file(path);
    file.verify_small_contents();
    return testing::PrintToString(std::tuple(
               file.text_attribute("kind"), file.count_attribute("seed"), file.has("rows/track"),
               file.column<double>("rows/track"), file.text_attribute("units", "rows/track"),
               file.column<double>("rows/sum"), file.texts("names"))) +
           file.text("config");
  }

  /// Whether a file of these bytes is refused. If it is not, it must read as `expected`.
  bool is_refused(const std::string& bytes, const std::string& expected) const {
    folder.write("a.h5", bytes);
    try {
      EXPECT_EQ(contents(), expected);
      return false;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("a.h5: "));
      return true;
    }
  }

  ScratchFolder folder;
  std::string path = folder / "a.h5";
};

TEST_F(Checksums, NoFlippedBitOrZeroedBlockChangesWhatIsRead) {
  write({1, 2, 3, 4, 5});
  const std::string whole = folder.read("a.h5"), expected = contents();
  int refusals = 0;
  for (std::size_t at = 0; at < whole.size(); at += 7) {
    SCOPED_TRACE(at);
    std::string bytes = whole;
    bytes[at] = static_cast<char>(bytes[at] ^ 1 << at % 8);
    refusals += is_refused(bytes, expected) ? 1 : 0;
    if (at % 5 != 0) continue;
    std::fill_n(&bytes[at], std::min<std::size_t>(128, whole.size() - at), 0);
    is_refused(bytes, expected);
  }
  EXPECT_GT(refusals, 300);
}

TEST_F(Checksums, NoticeZerosForMinusOneAndForAWholeChunk) {
  constexpr std::size_t rows = 200'000;
  write(std::vector<std::int32_t>(rows, -1));
  EXPECT_EQ(read_hdf5(path).at("rows/track").numbers, std::vector<double>(rows, -1));
  const std::string whole = folder.read("a.h5");
  const std::size_t first = whole.find(std::string(1000, '\xff'));
  constexpr std::size_t headers = 7, chunk = 65'536 * 4 + 46;
  for (const auto& [at, size] :
       {std::pair{first + 8000, std::size_t{4096}}, std::pair{first - headers, chunk}}) {
    folder.write("a.h5", std::string(whole).replace(at, size, size, '\0'));
    const hdf5::Reader file(path);
    for (const std::size_t count : {rows, std::size_t{1}}) {
      EXPECT_THAT([&] { file.column<std::int32_t>("rows/track", 0, count); },
                  ThrowsMessage<InputError>(
                      AllOf(HasSubstr("a.h5: it is damaged: rows/track"), HasSubstr("checksum"))));
    }
  }
}

TEST_F(Checksums, LeaveAnyRangeOfRowsReadable) {
  std::vector<std::int32_t> numbers(140'001);
  std::iota(numbers.begin(), numbers.end(), -70'000);
  write(numbers);
  const hdf5::Reader file(path);
  for (const auto& [first, count] :
       {std::pair{0, 140'001}, {0, 65'536}, {65'536, 70'000}, {1, 131'072}, {140'000, 1}}) {
    EXPECT_EQ(file.column<std::int32_t>("rows/track", first, count),
              std::vector(numbers.begin() + first, numbers.begin() + first + count));
  }
}

}  // namespace
}  // namespace aktis::test
