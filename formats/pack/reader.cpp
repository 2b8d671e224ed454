#include "formats/pack/reader.h"

#include "formats/pack/checksum.h"
#include "formats/pack/validate.h"

#include <algorithm>
#include <cassert>
#include <cstdio>
#include <cstring>
#include <type_traits>

namespace meshc::pack {
namespace {

Status failure(Fault fault, const char* message) {
    Status status{fault, {}};
    std::snprintf(status.message.data(), status.message.size(), "%s", message);
    return status;
}

Status section_failure(Fault fault, Tag tag, const char* message) {
    for (char& letter : tag)
        if (letter < ' ' || letter > '~')
            letter = '?';
    Status status{fault, {}};
    std::snprintf(status.message.data(), status.message.size(), "section %.4s %s", tag.data(), message);
    return status;
}

Status read_header(const unsigned char* bytes, std::size_t size, bool checks_sum, Header& header) {
    if (size < magic.size() || std::memcmp(bytes, magic.data(), magic.size()) != 0)
        return failure(Fault::not_a_pack, "this is not a pack: it does not start with MESHPACK");
    if (size < sizeof header)
        return failure(Fault::truncated, "the pack is cut short inside its header");
    std::memcpy(&header, bytes, sizeof header);
    if (header.major_version != major_version)
        return failure(Fault::too_new, "the pack's major version is not 1; read it with a newer meshc or runtime");
    if (size < header.file_size)
        return failure(Fault::truncated, "the pack is shorter than its header says; copy or build it again");
    if (size > header.file_size)
        return failure(Fault::invalid, "the pack is longer than its header says; copy or build it again");

    const std::uint64_t stored_checksum = (std::uint64_t{header.checksum[1]} << 32) | header.checksum[0];
    if (checks_sum && checksum(bytes + checksum_start, size - checksum_start) != stored_checksum)
        return failure(Fault::damaged, "the pack's checksum does not match its contents; copy or build it again");
    if (header.section_count > (size - sizeof header) / sizeof(Section))
        return failure(Fault::invalid, "the table of sections runs past the end of the pack");
    return {};
}

template <class T>
bool is_valid_record_size(std::uint32_t size) {
    // Strings, data and vertex elements are used as plain arrays, so their records cannot grow.
    constexpr bool has_fixed_size = sizeof(T) == 1 || std::is_same_v<T, Element>;
    const bool is_extensible_size = size >= sizeof(T) && size % memory_alignment == 0;
    return has_fixed_size ? size == sizeof(T) : is_extensible_size;
}

template <class T>
Status set_table(const unsigned char* bytes, const Section& section, Table<T>& table) {
    if (!is_valid_record_size<T>(section.record_size))
        return section_failure(Fault::invalid, section.tag, "has the wrong record size");
    if (table.is_set())
        return section_failure(Fault::invalid, section.tag, "occurs twice");
    table = Table<T>(bytes + section.offset, section.record_count, section.record_size);
    return {};
}

Status read_section(const unsigned char* bytes, const Section& section, Pack& pack) {
    const std::uint64_t end = section.offset + std::uint64_t{section.record_size} * section.record_count;
    if (section.offset % section_alignment != 0 || end > pack.header.file_size)
        return section_failure(Fault::invalid, section.tag, "is misaligned or lies outside the pack");
    if (section.tag == data_tag)
        return set_table(bytes, section, pack.data);
    if (is_compressed(bytes, pack.header.file_size))
        return failure(Fault::compressed, "the pack is compressed; link meshc::unpack and call meshc::pack::unpack "
                                          "first, or build the pack without --compress");

    Status status;
    bool is_known = false;
    pack.for_each_section([&](Tag tag, auto& table) {
        if (tag == section.tag) {
            is_known = true;
            status = set_table(bytes, section, table);
        }
    });
    const bool is_required = (section.flags & Section::required) != 0;
    if (is_required && !is_known)
        return section_failure(Fault::too_new, section.tag, "is required but unknown; use a newer meshc or runtime");
    return status;
}

Status read_sections(const unsigned char* bytes, Pack& pack) {
    const Table<Section> sections(bytes + sizeof(Header), pack.header.section_count, sizeof(Section));
    for (const Section& section : sections) {
        const Status status = read_section(bytes, section, pack);
        if (!status.ok())
            return status;
    }
    return {};
}

Status open_bytes(const void* bytes, std::size_t size, bool checks_sum, Pack& pack) {
    pack = {};
    if (reinterpret_cast<std::uintptr_t>(bytes) % memory_alignment != 0)
        return failure(Fault::misaligned, "a pack's memory must start at a multiple of 4 bytes");

    const auto* file = static_cast<const unsigned char*>(bytes);
    Pack opened;
    Status status = read_header(file, size, checks_sum, opened.header);
    if (status.ok())
        status = read_sections(file, opened);
    if (status.ok())
        status = validate_records(opened);
    if (status.ok())
        pack = opened;
    return status;
}

} // namespace

Status open(const void* bytes, std::size_t size, Pack& pack) {
    return open_bytes(bytes, size, /*checks_sum=*/true, pack);
}

Status detail::open_without_checksum(const void* bytes, std::size_t size, Pack& pack) {
    return open_bytes(bytes, size, /*checks_sum=*/false, pack);
}

bool is_compressed(const void* bytes, std::size_t size) {
    Header header{};
    Section section{};
    if (size < sizeof header + sizeof section)
        return false;
    std::memcpy(&header, bytes, sizeof header);
    std::memcpy(&section, static_cast<const unsigned char*>(bytes) + sizeof header, sizeof section);
    return header.magic == magic && header.section_count == 1 && section.tag == compressed_tag;
}

std::uint32_t Pack::find_model(std::string_view name) const {
    for (std::uint32_t model = 0; model < models.size(); ++model)
        if (name == text(models[model].name))
            return model;
    return none;
}

const Attribute* Pack::find_attribute(const Model& model, Semantic semantic, std::uint32_t set) const {
    for (const Attribute& attribute : attributes[model.attributes])
        if (attribute.semantic == semantic && attribute.set == set)
            return &attribute;
    return nullptr;
}

const Element* Pack::find_element(const Declaration& declaration, const Attribute& attribute) const {
    for (const Element& element : elements[declaration.elements])
        if (element.usage == attribute.usage && element.usage_index == attribute.usage_index)
            return &element;
    return nullptr;
}

const TextureSlot* Pack::find_slot(const Material& material, TextureRole role) const {
    for (const TextureSlot& slot : slots[material.slots])
        if (slot.role == role)
            return &slot;
    return nullptr;
}

Filter Pack::filter_of(const Material& material, TextureRole role) const {
    if (samplers.empty())
        return Filter::linear;
    for (std::uint32_t slot = material.slots.first; slot < material.slots.first + material.slots.count; ++slot)
        if (slots[slot].role == role)
            return samplers[slot].filter;
    return Filter::linear;
}

Float3 Pack::emissive_map_factor(std::uint32_t material) const {
    return emissive_maps.empty() ? unscaled_emissive_map.factor : emissive_maps[material].factor;
}

float Pack::visible_error(const Model& model, std::uint32_t level) const {
    assert(level < model.levels.count);
    const std::uint32_t index = model.levels.first + level;
    return visible_errors.empty() ? levels[index].error : visible_errors[index].error;
}

std::uint32_t Pack::original_material(std::uint32_t material) const {
    const bool is_split = !splits.empty() && splits[material].first != none;
    return is_split ? splits[material].first : material;
}

std::uint32_t Pack::subset_of(std::uint32_t material) const {
    const std::uint32_t original = original_material(material);
    const auto row = std::partition_point(subsets.begin(), subsets.end(), [&](const ModelSubsets& each) {
        return each.materials.first + each.materials.count <= original;
    });
    const bool is_in_row = row != subsets.end() && row->materials.first <= original;
    return is_in_row ? original - row->materials.first : original;
}

} // namespace meshc::pack
