#include "lib/inspect/dump.h"

#include "formats/packing/decode.h"
#include "formats/support/diagnostics.h"
#include "lib/inspect/canonical.h"
#include "lib/inspect/outline.h"

namespace meshc {
namespace {

/// Six decimals hide the noise that would otherwise print as 1e-08 on one machine and 0 on another.
void round_to_six_decimals(std::span<float> values) {
    for (float& value : values)
        value = static_cast<float>(std::round(double{value} * 1e6) / 1e6) + 0.0F;
}

void write_numbers(std::span<const float> values, std::string& text) {
    for (const float value : values)
        text += fmt::format(" {:.7g}", value);
}

void write_geometry(pack::DecodedPart part, const std::string& indent, std::string& text) {
    for (Channel& channel : part.vertices.channels)
        round_to_six_decimals(channel.values);
    sort_vertices(part);
    const Vertices& vertices = part.vertices;
    text += fmt::format("{}{}: position", indent, counted(vertices.size(), "vertex"));
    for (const Channel& channel : vertices.channels)
        text += " | " + name_of(channel);
    for (Index vertex = 0; vertex < vertices.size(); ++vertex) {
        const Vec3 position = vertices.positions[vertex] + 0.0F;
        text += fmt::format("\n{}  {}:", indent, vertex);
        write_numbers({&position.x, 3}, text);
        for (const Channel& channel : vertices.channels)
            write_numbers({channel.row(vertex), channel.width}, text += " |");
    }
    const Index size = part.corners_per_primitive;
    text += fmt::format("\n{}{}", indent,
                        counted(part.primitive_count(), size == 3   ? "triangle"
                                                        : size == 2 ? "line"
                                                                    : "point"));
    for (const Corners& corners : sorted_primitives(part.indices, size))
        for (Index corner = 0; corner < size; ++corner)
            text += (corner == 0 ? "\n  " + indent : " ") + std::to_string(corners[corner]);
    text += '\n';
}

void write_subject(const Subject& subject, const std::string& indent, std::string& text) {
    text += indent + subject.title + '\n';
    const std::string inner = indent + "  ";
    for (Fact fact : subject.facts) {
        text += inner + fact.name + (fact.text.empty() ? ":" : ": ") + fact.text;
        round_to_six_decimals(fact.numbers);
        write_numbers(fact.numbers, text);
        text += '\n';
    }
    if (subject.geometry)
        write_geometry(subject.geometry(), inner, text);
    for (const Subject& child : subject.children)
        write_subject(child, inner, text);
}

} // namespace

std::string dump(const pack::Pack& pack) {
    std::string text;
    for (const Subject& subject : outline_of(pack))
        write_subject(subject, "", text);
    return text;
}

} // namespace meshc
