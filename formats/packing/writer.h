#pragma once

#include "formats/pack/records.h"
#include "formats/support/array.h"

#include <functional>
#include <map>
#include <string>

namespace meshc::pack {

template <class T>
using Records = std::vector<T>;

/// Collects a pack's records, then lays out the file. The caller fills the data section in place, so that large
/// buffers are never copied.
class Writer : public Sections<Records> {
public:
    /// Equal strings are stored once.
    Name add_string(const std::string& text);

    /// Makes room in the data section, and returns its offset. Throws an Error past the limit of a pack.
    std::uint32_t reserve_data(std::uint64_t size);

    /// The size that the file would have if it were finished now.
    std::uint32_t file_size();

    /// The whole file. `fill` gets the data section, and must set every byte that was reserved.
    Bytes finish(const std::function<void(unsigned char* data)>& fill);

private:
    /// The sections that have records, then the data section, all without their offsets.
    std::vector<Section> list_sections();

    std::map<std::string, Name> names_;
    std::vector<Range> paddings_; ///< The bytes of the data section that alignment skipped.
    std::uint32_t data_size_ = 0;
};

/// Appends `more` to a section, and returns their range.
template <class T>
Range add_records(Records<T>& section, const Records<T>& more) {
    const Range range{count_of(section), count_of(more)};
    append(section, more);
    return range;
}

/// A file whose only section is the compressed one, with these bytes one after another.
Bytes write_compressed_file(std::span<const ByteView> contents);

/// Sets the size and the checksum in the header of a whole file.
void seal(std::span<unsigned char> file);

} // namespace meshc::pack
