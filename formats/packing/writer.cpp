#include "formats/packing/writer.h"

#include "formats/pack/checksum.h"
#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"

#include <bit>
#include <cstring>

namespace meshc::pack {
namespace {

static_assert(std::endian::native == std::endian::little, "records are written as they lie in memory");

std::uint32_t checked_size(std::uint64_t size) {
    if (size > limits::pack_bytes)
        throw Error("pack-too-large",
                    "the pack would pass the limit of 4 GiB; split the model or use a smaller --layout");
    return static_cast<std::uint32_t>(size);
}

std::uint32_t aligned(std::uint64_t offset) {
    return checked_size((offset + section_alignment - 1) / section_alignment * section_alignment);
}

} // namespace

Name Writer::add_string(const std::string& text) {
    const auto [entry, is_new] = names_.emplace(text, checked_size(strings.size()));
    if (is_new)
        strings.insert(strings.end(), text.c_str(), text.c_str() + text.size() + 1);
    return entry->second;
}

std::uint32_t Writer::reserve_data(std::uint64_t size) {
    const std::uint32_t offset = aligned(data_size_);
    paddings_.push_back({data_size_, offset - data_size_});
    data_size_ = checked_size(offset + size);
    return offset;
}

Bytes Writer::finish(const std::function<void(unsigned char*)>& fill) {
    std::vector<Section> sections;
    std::vector<const void*> contents;
    for_each_section([&](Tag tag, const auto& records) {
        if (!records.empty()) {
            sections.push_back({tag, Section::required, 0, sizeof records[0], count_of(records)});
            contents.push_back(records.data());
        }
    });
    sections.push_back({data_tag, Section::required, 0, 1, data_size_});

    std::uint32_t end = checked_size(sizeof(Header) + sections.size() * sizeof(Section));
    for (Section& section : sections) {
        section.offset = aligned(end);
        end = checked_size(section.offset + std::uint64_t{section.record_size} * section.record_count);
    }

    Bytes file(end);
    unsigned char* const data = file.data() + sections.back().offset;
    std::fill(file.data(), data, 0);
    const Header header{magic, major_version, minor_version, 0, {}, count_of(sections), 0};
    std::memcpy(file.data(), &header, sizeof header);
    std::memcpy(file.data() + sizeof header, sections.data(), sections.size() * sizeof(Section));
    for (std::size_t index = 0; index < contents.size(); ++index)
        std::memcpy(file.data() + sections[index].offset, contents[index],
                    sections[index].record_size * sections[index].record_count);
    for (const Range padding : paddings_)
        std::fill_n(data + padding.first, padding.count, 0);
    fill(data);
    seal(file);
    return file;
}

void seal(std::span<unsigned char> file) {
    const std::uint32_t size = checked_size(file.size());
    const std::uint64_t sum = checksum(file.data() + checksum_start, size - checksum_start);
    std::memcpy(file.data() + offsetof(Header, file_size), &size, sizeof size);
    std::memcpy(file.data() + offsetof(Header, checksum), &sum, sizeof sum);
}

} // namespace meshc::pack
