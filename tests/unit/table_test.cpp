#include <meshc/pack.h>

#include <doctest/doctest.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <type_traits>
#include <vector>

namespace meshc::test {
namespace {

using KeyTable = pack::Table<pack::Key>;
using KeyIterator = KeyTable::iterator;

static_assert(std::random_access_iterator<KeyIterator>);
static_assert(!std::contiguous_iterator<KeyIterator>);
static_assert(std::is_same_v<std::iterator_traits<KeyIterator>::iterator_category, std::random_access_iterator_tag>);
static_assert(std::ranges::random_access_range<KeyTable>);
static_assert(std::ranges::sized_range<KeyTable>);
static_assert(std::ranges::borrowed_range<KeyTable>);
static_assert(std::ranges::view<KeyTable>);

/// A key as a later minor version might store it.
struct LongerKey {
    pack::Key key;
    std::array<float, 3> extension;
};

/// Five keys, at the times 0, 10, 20, 30 and 40, each at the start of a `Record`.
template <class Record>
class StoredKeys {
public:
    StoredKeys() {
        for (std::size_t index = 0; index < records_.size(); ++index)
            reinterpret_cast<pack::Key&>(records_[index]).time = 10 * static_cast<float>(index);
    }

    KeyTable table() const { return {reinterpret_cast<const unsigned char*>(records_.data()), 5, sizeof(Record)}; }

private:
    std::array<Record, 5> records_{};
};

/// Runs `test` on a table whose stride is the size of a key, and on one whose stride is larger.
void with_each_stride(void (*test)(KeyTable)) {
    SUBCASE("exact stride") {
        const StoredKeys<pack::Key> stored;
        test(stored.table());
    }
    SUBCASE("larger stride") {
        const StoredKeys<LongerKey> stored;
        test(stored.table());
    }
}

bool is_after_15(const pack::Key& key) {
    return key.time > 15;
}

} // namespace

TEST_CASE("table: a subscript gives a record or a range") {
    with_each_stride([](KeyTable keys) {
        CHECK(keys[0].time == 0);
        CHECK(keys[3].time == 30);
        CHECK(keys.front().time == 0);
        CHECK(keys.back().time == 40);

        const KeyTable middle = keys[pack::Range{1, 3}];
        CHECK(middle.size() == 3);
        CHECK(middle.front().time == 10);
        CHECK(middle.back().time == 30);

        const KeyTable from_braces = keys[{1, 2}];
        CHECK(from_braces.back().time == 20);
    });
}

TEST_CASE("table: iterators have random access") {
    with_each_stride([](KeyTable keys) {
        KeyIterator key = keys.begin();
        CHECK((key++)->time == 0);
        CHECK((++key)->time == 20);
        CHECK((key--)->time == 20);
        CHECK((--key)->time == 0);
        key += 4;
        key -= 1;
        CHECK(key->time == 30);
        CHECK(key[1].time == 40);
        CHECK(key[-2].time == 10);

        CHECK(key == keys.begin() + 3);
        CHECK(key == 3 + keys.cbegin());
        CHECK(key == keys.cend() - 2);
        CHECK(key - keys.begin() == 3);
        CHECK(key - keys.end() == -2);
    });
}

TEST_CASE("table: iterators compare as their indices do") {
    with_each_stride([](KeyTable keys) {
        for (int i = 0; i <= 5; ++i) {
            for (int j = 0; j <= 5; ++j) {
                const KeyIterator a = keys.begin() + i;
                const KeyIterator b = keys.begin() + j;
                CHECK((a == b) == (i == j));
                CHECK((a != b) == (i != j));
                CHECK((a < b) == (i < j));
                CHECK((a > b) == (i > j));
                CHECK((a <= b) == (i <= j));
                CHECK((a >= b) == (i >= j));
            }
        }
    });
}

TEST_CASE("table: the standard algorithms work") {
    with_each_stride([](KeyTable keys) {
        CHECK(std::distance(keys.begin(), keys.end()) == 5);
        CHECK(std::find_if(keys.begin(), keys.end(), is_after_15)->time == 20);
        CHECK(std::count_if(keys.begin(), keys.end(), is_after_15) == 3);

        const auto is_before = [](const pack::Key& key, float time) { return key.time < time; };
        CHECK(std::lower_bound(keys.begin(), keys.end(), 25.0F, is_before)->time == 30);
        CHECK(std::lower_bound(keys.begin(), keys.end(), 45.0F, is_before) == keys.end());

        const auto add_time = [](float sum, const pack::Key& key) { return sum + key.time; };
        CHECK(std::accumulate(keys.begin(), keys.end(), 0.0F, add_time) == 100);
    });
}

TEST_CASE("table: a vector can be made from it, forwards or backwards") {
    with_each_stride([](KeyTable keys) {
        const std::vector<pack::Key> forwards(keys.begin(), keys.end());
        const std::vector<pack::Key> backwards(keys.rbegin(), keys.rend());
        REQUIRE(forwards.size() == 5);
        REQUIRE(backwards.size() == 5);
        for (std::uint32_t index = 0; index < 5; ++index) {
            CHECK(forwards[index].time == keys[index].time);
            CHECK(backwards[index].time == keys[4 - index].time);
        }
        CHECK(keys.crbegin()->time == 40);
        CHECK(keys.crend() - keys.crbegin() == 5);
    });
}

TEST_CASE("table: the ranges algorithms work, and their results outlive a temporary table") {
    with_each_stride([](KeyTable keys) {
        const KeyIterator found = std::ranges::find_if(keys[pack::Range{1, 3}], is_after_15);
        CHECK(&*found == &keys[2]);
        CHECK(std::ranges::size(keys) == 5);
        CHECK(std::ranges::count_if(keys, is_after_15) == 3);
        CHECK(std::ranges::is_sorted(keys, {}, &pack::Key::time));
        CHECK(std::ranges::lower_bound(keys, 25.0F, {}, &pack::Key::time)->time == 30);
        CHECK(std::ranges::max_element(keys, {}, &pack::Key::time)->time == 40);
    });
}

TEST_CASE("table: a default table and default iterators are empty ranges") {
    const KeyTable keys;
    CHECK(keys.empty());
    CHECK(keys[pack::Range{}].empty());
    CHECK(keys.end() - keys.begin() == 0);
    CHECK(keys.rbegin() == keys.rend());
    CHECK(KeyIterator() == KeyIterator());
    CHECK(KeyIterator() - KeyIterator() == 0);
}

TEST_CASE("table: an empty buffer or range may lie at the very end") {
    const std::array<unsigned char, 16> bytes{};
    pack::Pack pack;
    pack.data = {bytes.data(), 16, 1};
    const pack::VertexBuffer empty_buffer{.offset = 16, .size = 0};
    CHECK(pack.bytes(empty_buffer) - bytes.data() == 16);
    CHECK(pack.data[pack::Range{16, 0}].begin() == pack.data.end());
}

} // namespace meshc::test
