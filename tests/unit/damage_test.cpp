// The fuzz targets, on a fixed set of inputs.
#include "formats/support/system/files.h"
#include "tests/fuzz/targets.h"
#include "tests/unit/shapes.h"

#include <map>

namespace meshc::test {
namespace {

std::map<Path, std::string> files_in(const Path& folder) {
    std::map<Path, std::string> files;
    if (exists(folder))
        for (const Path& path : std::filesystem::directory_iterator(folder))
            files[path] = read_file(path).bytes;
    return files;
}

/// One to three bytes become digits, which keep text readable, or anything.
std::string with_changes(std::string bytes, Random& random) {
    for (Index left = 1 + random.below(3); left > 0; --left)
        bytes[random.below(bytes.size())] =
            static_cast<char>(random.below(2) == 0 ? '0' + random.below(10) : random.below(256));
    return bytes;
}

} // namespace

TEST_CASE("damage: every truncation and seeded changes of each seed are read or refused") {
    for (const fuzz::Target& target : fuzz::targets()) {
        CAPTURE(std::string(target.name));
        std::size_t refused = 0;
        for (const auto& seed : files_in(Path("testdata/seeds") / target.name)) {
            const std::string& bytes = seed.second;
            CAPTURE(seed.first);
            CHECK(fuzz::accepts(target, bytes));
            for (std::size_t size = 0; size < bytes.size(); ++size)
                refused += fuzz::accepts(target, {bytes.data(), size}) ? 0 : 1;
            Random random(7);
            for (int round = 0; round < 150; ++round)
                refused += fuzz::accepts(target, with_changes(bytes, random)) ? 0 : 1;
        }
        CHECK(refused > 0);
    }
}

TEST_CASE("damage: what the fuzzers found stays fixed") {
    std::size_t count = 0;
    for (const fuzz::Target& target : fuzz::targets()) {
        for (const auto& finding : files_in(Path("testdata/findings") / target.name)) {
            CAPTURE(finding.first);
            CHECK_NOTHROW(fuzz::accepts(target, finding.second));
            ++count;
        }
    }
    CHECK(count > 0);
}

} // namespace meshc::test
