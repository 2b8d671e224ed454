#include "lib/inspect/dump.h"

#include "formats/packing/decode.h"
#include "formats/support/diagnostics.h"
#include "lib/inspect/canonical.h"
#include "lib/inspect/labels.h"
#include "lib/inspect/outline.h"

#include <cmath>

namespace meshc {
namespace {

/// Six decimals hide the noise that would otherwise print as 1e-08 on one machine and 0 on another.
void round_to_six_decimals(std::span<float> values) {
    for (float& value : values)
        value = static_cast<float>(std::round(double{value} * 1e6) / 1e6);
}

void write_numbers(std::span<const float> values, std::string& text) {
    for (const float value : values)
        text += fmt::format(" {:.7g}", value + 0.0F); // Adding zero turns -0 into 0.
}

void write_facts(const std::vector<Fact>& facts, const std::string& indent, std::string& text) {
    for (const Fact& fact : facts) {
        text += fmt::format("{}{}:", indent, fact.name);
        if (!fact.text.empty())
            text += ' ' + fact.text;
        std::vector<float> numbers = fact.numbers;
        round_to_six_decimals(numbers);
        write_numbers(numbers, text);
        text += '\n';
    }
}

void write_vertices(const Vertices& vertices, const std::string& indent, std::string& text) {
    text += fmt::format("{}{}: position", indent, counted(vertices.size(), "vertex"));
    for (const Channel& channel : vertices.channels)
        text += " | " + name_of(channel);
    text += '\n';

    for (Index vertex = 0; vertex < vertices.size(); ++vertex) {
        text += fmt::format("{}  {}:", indent, vertex);
        write_numbers({&vertices.positions[vertex].x, 3}, text);
        for (const Channel& channel : vertices.channels) {
            text += " |";
            write_numbers({channel.row(vertex), channel.width}, text);
        }
        text += '\n';
    }
}

void write_primitives(const pack::DecodedPart& part, const std::string& indent, std::string& text) {
    const Index corner_count = part.corners_per_primitive;
    text += fmt::format("{}{}\n", indent, counted(part.primitive_count(), primitive_noun(corner_count)));
    for (const Corners& corners : sorted_primitives(part.indices, corner_count)) {
        text += indent;
        text += ' ';
        for (Index corner = 0; corner < corner_count; ++corner)
            text += ' ' + std::to_string(corners[corner]);
        text += '\n';
    }
}

void write_part(PartContents contents, const std::string& indent, std::string& text) {
    write_facts(contents.joints, indent, text);

    // Rounded before sorting, so that vertices which print alike are merged.
    pack::DecodedPart& geometry = contents.geometry;
    for (Channel& channel : geometry.vertices.channels)
        round_to_six_decimals(channel.values);
    sort_vertices(geometry);
    write_vertices(geometry.vertices, indent, text);
    write_primitives(geometry, indent, text);
}

void write_subject(const Subject& subject, const std::string& indent, std::string& text) {
    text += fmt::format("{}{}\n", indent, subject.title);
    const std::string inner_indent = indent + "  ";
    write_facts(subject.facts, inner_indent, text);
    if (subject.decode)
        write_part(subject.decode(), inner_indent, text);
    for (const Subject& child : subject.children)
        write_subject(child, inner_indent, text);
}

} // namespace

std::string dump(const pack::Pack& pack) {
    std::string text;
    for (const Subject& subject : outline_of(pack))
        write_subject(subject, "", text);
    return text;
}

} // namespace meshc
