// No name from a model is written here, so none can end a comment, a string or a line of the header.
#include "lib/inspect/info.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/packing/names.h"
#include "formats/support/array.h"

#include <fmt/format.h>

namespace meshc {
namespace {

using Elements = pack::Table<pack::Element>;

std::string to_upper(std::string_view name) {
    std::string upper(name);
    for (char& letter : upper)
        if (letter >= 'a' && letter <= 'z')
            letter = static_cast<char>(letter - 'a' + 'A');
    return upper;
}

/// Whether the components are bit fields of one 32-bit word.
bool is_packed_word(pack::ElementType type) {
    return type == pack::ElementType::d3dcolor || type == pack::ElementType::udec3 || type == pack::ElementType::dec3n;
}

/// The C++ type of one component. Half floats are left as their bits.
const char* component_type_name(pack::ElementType type) {
    switch (type) {
    case pack::ElementType::float1:
    case pack::ElementType::float2:
    case pack::ElementType::float3:
    case pack::ElementType::float4: return "float";
    case pack::ElementType::ubyte4:
    case pack::ElementType::ubyte4n: return "std::uint8_t";
    case pack::ElementType::short2:
    case pack::ElementType::short4:
    case pack::ElementType::short2n:
    case pack::ElementType::short4n: return "std::int16_t";
    default: return "std::uint16_t";
    }
}

std::string struct_member(const pack::Element& element) {
    if (is_packed_word(element.type))
        return "std::uint32_t " + pack::name_of(element);
    return fmt::format("{} {}[{}]", component_type_name(element.type), pack::name_of(element),
                       pack::component_count(element.type));
}

/// A member that fills the bytes from `begin` to `end`, if there are any.
std::string struct_padding(Index begin, Index end) {
    if (end <= begin)
        return {};
    return fmt::format("    std::uint8_t pad{}[{}];\n", begin, end - begin);
}

std::string vertex_struct(const Elements& elements, Index stream, Index stride, const std::string& name) {
    std::string text = fmt::format("struct {} {{\n", name);
    Index end = 0;
    for (const pack::Element& element : elements) {
        if (element.stream != stream)
            continue;
        text += struct_padding(end, element.offset);
        text += fmt::format("    {}; // {}\n", struct_member(element), pack::name_of(element.type));
        end = element.offset + pack::element_size(element.type);
    }
    text += struct_padding(end, stride);
    text += "};\n";
    text += fmt::format("static_assert(sizeof({}) == {}, \"the stride of stream {}\");\n", name, stride, stream);
    return text;
}

std::string element_array(const Elements& elements, const std::string& suffix) {
    std::string text = fmt::format("const D3DVERTEXELEMENT9 vertex_elements{}[] = {{\n", suffix);
    for (const pack::Element& element : elements) {
        const std::string type = to_upper(pack::name_of(element.type));
        const std::string usage = to_upper(pack::name_of(element.usage));
        text += fmt::format("    {{{}, {}, D3DDECLTYPE_{}, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_{}, {}}},\n",
                            element.stream, element.offset, type, usage, element.usage_index);
    }
    text += "    D3DDECL_END(),\n};\n";
    return text;
}

/// A raw string literal that holds the vertex shader's input struct.
std::string hlsl_input(const Elements& elements, const std::string& suffix) {
    std::string text = fmt::format("const char vertex_hlsl{}[] = R\"(\n", suffix);
    text += fmt::format("struct VertexInput{} {{\n", suffix);
    for (const pack::Element& element : elements) {
        const std::string name = pack::name_of(element);
        text += fmt::format("    float{} {} : {};\n", pack::component_count(element.type), name, to_upper(name));
    }
    text += "};\n)\";\n";
    return text;
}

/// `suffix` tells the identifiers of a pack's declarations apart.
std::string declaration_code(const pack::Pack& pack, const pack::Declaration& declaration, const std::string& suffix) {
    const Elements elements = pack.elements[declaration.elements];
    std::string text = "\n";
    for (Index stream = 0; stream < declaration.stream_count; ++stream) {
        std::string name = "Vertex" + suffix;
        if (declaration.stream_count > 1)
            name += fmt::format("Stream{}", stream);
        text += vertex_struct(elements, stream, declaration.strides[stream], name);
        text += '\n';
    }
    text += element_array(elements, suffix);
    if (declaration.fvf != 0)
        text += fmt::format("const DWORD vertex_fvf{} = 0x{:03X};\n", suffix, declaration.fvf);
    text += '\n';
    text += hlsl_input(elements, suffix);
    return text;
}

} // namespace

std::string info_cpp(const pack::Pack& pack) {
    std::string text = "// Integer types may need each model's scale and offset, which meshc info shows.\n"
                       "#include <cstdint>\n"
                       "#include <d3d9.h>\n";
    for (Index index = 0; index < pack.declarations.size(); ++index) {
        const std::string suffix = pack.declarations.size() > 1 ? std::to_string(index) : "";
        text += declaration_code(pack, pack.declarations[index], suffix);
    }
    return text;
}

} // namespace meshc
