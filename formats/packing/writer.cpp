#include "formats/packing/writer.h"

#include "formats/pack/checksum.h"
#include "formats/support/assert.h"
#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace meshc::pack {
namespace {

static_assert(std::endian::native == std::endian::little, "records are written as they are in memory");

std::uint32_t checked_size(std::uint64_t size) {
    if (size > limits::pack_bytes)
        throw Error("pack-too-large",
                    "the pack would pass the limit of 4 GiB; split the model or use a smaller --layout");
    return static_cast<std::uint32_t>(size);
}

std::uint32_t align_up(std::uint64_t offset) {
    return checked_size((offset + section_alignment - 1) / section_alignment * section_alignment);
}

/// Sets each section's offset, after the header and the table of sections. Returns the size of the file.
std::uint32_t place_sections(std::vector<Section>& sections) {
    std::uint32_t end = checked_size(sizeof(Header) + sections.size() * sizeof(Section));
    for (Section& section : sections) {
        section.offset = align_up(end);
        end = checked_size(section.offset + std::uint64_t{section.record_size} * section.record_count);
    }
    return end;
}

bool is_optional(const Section& section) {
    return section.tag == samplers_tag || section.tag == splits_tag || section.tag == subsets_tag ||
           section.tag == emissive_maps_tag || section.tag == visible_errors_tag;
}

bool is_from_version_1_1(const Section& section) {
    return is_optional(section) || section.tag == sparse_streams_tag || section.tag == sparse_vertices_tag ||
           section.tag == compressed_tag;
}

/// Writes the header and the table of sections. The size and the checksum are left for `seal`.
void write_header(const std::vector<Section>& sections, Bytes& file) {
    Header header{};
    header.magic = magic;
    header.major_version = major_version;
    header.minor_version = std::any_of(sections.begin(), sections.end(), is_from_version_1_1) ? 1 : 0;
    header.section_count = count_of(sections);
    std::memcpy(file.data(), &header, sizeof header);
    std::memcpy(file.data() + sizeof header, sections.data(), sections.size() * sizeof(Section));
}

/// A reader of version 1.0 may skip an optional section, and still draws the pack.
Section make_section(Tag tag, std::uint32_t record_size, std::uint32_t record_count) {
    Section section{.tag = tag, .flags = 0, .offset = 0, .record_size = record_size, .record_count = record_count};
    if (!is_optional(section))
        section.flags = Section::required;
    return section;
}

} // namespace

Name Writer::add_string(const std::string& text) {
    const auto [entry, is_new] = names_.emplace(text, checked_size(strings.size()));
    if (is_new)
        strings.insert(strings.end(), text.c_str(), text.c_str() + text.size() + 1); // With its NUL.
    return entry->second;
}

std::uint32_t Writer::reserve_data(std::uint64_t size) {
    const std::uint32_t offset = align_up(data_size_);
    paddings_.push_back({.first = data_size_, .count = offset - data_size_});
    data_size_ = checked_size(offset + size);
    return offset;
}

std::vector<Section> Writer::list_sections() {
    std::vector<Section> sections;
    for_each_section([&](Tag tag, const auto& records) {
        if (!records.empty())
            sections.push_back(make_section(tag, sizeof records[0], count_of(records)));
    });
    sections.push_back(make_section(data_tag, 1, data_size_));
    return sections;
}

std::uint32_t Writer::file_size() {
    std::vector<Section> sections = list_sections();
    return place_sections(sections);
}

Bytes Writer::finish(const std::function<void(unsigned char*)>& fill) {
    std::vector<Section> sections = list_sections();
    std::vector<const void*> contents;
    for_each_section([&](Tag /*tag*/, const auto& records) {
        if (!records.empty())
            contents.push_back(records.data());
    });

    // A new array is not initialised, so the gaps between sections and between buffers are zeroed here.
    Bytes file(place_sections(sections));
    unsigned char* const data = file.data() + sections.back().offset;
    std::fill(file.data(), data, 0);
    write_header(sections, file);
    for (std::size_t index = 0; index < contents.size(); ++index) {
        const Section& section = sections[index];
        std::memcpy(file.data() + section.offset, contents[index], section.record_size * section.record_count);
    }
    for (const Range padding : paddings_)
        std::fill_n(data + padding.first, padding.count, 0);
    fill(data);
    seal(file);
    return file;
}

Bytes write_compressed_file(std::span<const ByteView> contents) {
    std::uint64_t size = 0;
    for (const ByteView bytes : contents)
        size += bytes.size();
    std::vector<Section> sections = {make_section(compressed_tag, 1, checked_size(size))};

    Bytes file(place_sections(sections));
    unsigned char* end = std::fill_n(file.data(), sections[0].offset, 0);
    write_header(sections, file);
    for (const ByteView bytes : contents)
        end = std::copy(bytes.begin(), bytes.end(), end);
    seal(file);
    return file;
}

void seal(std::span<unsigned char> file) {
    MESHC_ASSERT(file.size() >= sizeof(Header));
    const std::uint32_t size = checked_size(file.size());
    const std::uint64_t sum = checksum(file.data() + checksum_start, size - checksum_start);
    std::memcpy(file.data() + offsetof(Header, file_size), &size, sizeof size);
    std::memcpy(file.data() + offsetof(Header, checksum), &sum, sizeof sum);
}

} // namespace meshc::pack
