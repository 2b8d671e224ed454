#include "lib/inspect/info.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/packing/names.h"
#include "formats/support/array.h"

#include <fmt/core.h>

namespace meshc {
namespace {

using pack::ElementType;

std::string to_upper(std::string_view name) {
    std::string upper(name);
    for (char& letter : upper)
        letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    return upper;
}

std::string member_of(const pack::Element& element) {
    const std::string name = pack::name_of(element);
    const Index count = pack::component_count(element.type), bytes = pack::element_size(element.type) / count;
    if (element.type == ElementType::d3dcolor || element.type == ElementType::udec3 ||
        element.type == ElementType::dec3n)
        return "std::uint32_t " + name;
    const bool is_signed = pack::name_of(element.type).starts_with("short");
    return fmt::format("{} {}[{}]",
                       bytes == 4   ? "float"
                       : bytes == 1 ? "std::uint8_t"
                       : is_signed  ? "std::int16_t"
                                    : "std::uint16_t",
                       name, count);
}

std::string write_struct(const pack::Table<pack::Element>& elements, Index stream, Index stride,
                         const std::string& name) {
    std::string text = fmt::format("struct {} {{\n", name);
    Index end = 0;
    const auto pad_to = [&](Index offset) {
        if (offset > end)
            text += fmt::format("    std::uint8_t pad{}[{}];\n", end, offset - end);
    };
    for (const pack::Element& element : elements) {
        if (element.stream != stream)
            continue;
        pad_to(element.offset);
        text += fmt::format("    {}; // {}\n", member_of(element), pack::name_of(element.type));
        end = element.offset + pack::element_size(element.type);
    }
    pad_to(stride);
    return text +
           fmt::format("}};\nstatic_assert(sizeof({}) == {}, \"the stride of stream {}\");\n\n", name, stride, stream);
}

std::string write_declaration(const pack::Pack& pack, const pack::Declaration& declaration, const std::string& suffix) {
    const pack::Table<pack::Element> elements = pack.elements[declaration.elements];
    std::string structs, array, hlsl;
    for (Index stream = 0; stream < declaration.stream_count; ++stream)
        structs +=
            write_struct(elements, stream, declaration.strides[stream],
                         "Vertex" + suffix + (declaration.stream_count > 1 ? fmt::format("Stream{}", stream) : ""));
    for (const pack::Element& element : elements) {
        array += fmt::format("    {{{}, {}, D3DDECLTYPE_{}, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_{}, {}}},\n",
                             element.stream, element.offset, to_upper(pack::name_of(element.type)),
                             to_upper(pack::name_of(element.usage)), element.usage_index);
        hlsl += fmt::format("    float{} {} : {};\n", pack::component_count(element.type), pack::name_of(element),
                            to_upper(pack::name_of(element)));
    }
    const std::string fvf =
        declaration.fvf == 0 ? "" : fmt::format("const DWORD vertex_fvf{} = 0x{:03X};\n", suffix, declaration.fvf);
    return fmt::format("\n{0}const D3DVERTEXELEMENT9 vertex_elements{1}[] = {{\n{2}    D3DDECL_END(),\n}};\n{3}\n"
                       "const char vertex_hlsl{1}[] = R\"(\nstruct VertexInput{1} {{\n{4}}};\n)\";\n",
                       structs, suffix, array, fvf, hlsl);
}

} // namespace

std::string info_cpp(const pack::Pack& pack) {
    std::string text = "// Integer types may need each model's scale and offset, which meshc info shows.\n#include "
                       "<cstdint>\n#include <d3d9.h>\n";
    for (Index index = 0; index < pack.declarations.size(); ++index)
        text += write_declaration(pack, pack.declarations[index],
                                  pack.declarations.size() > 1 ? std::to_string(index) : "");
    return text;
}

} // namespace meshc
