#include "formats/assimp/mtl.h"

#include "formats/support/text.h"

#include <algorithm>
#include <charconv>

namespace meshc::assimp {
namespace {

using pack::TextureRole;
using Words = std::span<const std::string_view>;

template <class Value>
using Table = std::initializer_list<std::pair<std::string_view, Value>>;

const Table<std::optional<Vec3> MtlMaterial::*> color_statements = {{"Ka", &MtlMaterial::ambient},
                                                                    {"Kd", &MtlMaterial::diffuse},
                                                                    {"Ks", &MtlMaterial::specular},
                                                                    {"Ke", &MtlMaterial::emissive}};

const Table<std::optional<float> MtlMaterial::*> number_statements = {
    {"Ns", &MtlMaterial::power}, {"d", &MtlMaterial::dissolve}, {"Tr", &MtlMaterial::transparency}};

const Table<TextureRole> map_statements = {{"map_Kd", TextureRole::diffuse},  {"map_Ks", TextureRole::specular},
                                           {"map_Ke", TextureRole::emissive}, {"map_emissive", TextureRole::emissive},
                                           {"map_d", TextureRole::opacity},   {"map_bump", TextureRole::bump},
                                           {"bump", TextureRole::bump},       {"map_Kn", TextureRole::normal},
                                           {"norm", TextureRole::normal}};

/// The most numbers that each option of a map takes. Those with none take one word.
const Table<std::size_t> map_options = {{"-s", 3},      {"-o", 3},     {"-t", 3},       {"-mm", 2},        {"-bm", 1},
                                        {"-boost", 1},  {"-clamp", 0}, {"-blendu", 0},  {"-blendv", 0},    {"-cc", 0},
                                        {"-texres", 0}, {"-type", 0},  {"-imfchan", 0}, {"-colorspace", 0}};

template <class Value>
std::optional<Value> look_up(Table<Value> table, std::string_view word) {
    const auto found =
        std::find_if(table.begin(), table.end(), [&](const auto& row) { return equal_ignoring_case(row.first, word); });
    return found != table.end() ? std::optional(found->second) : std::nullopt;
}

/// Exporters write their locale's decimal comma, and Microsoft's `1.#QNAN`.
std::optional<float> to_number(std::string_view word) {
    std::string text(word.substr(0, word.find('#')).substr(word.starts_with('+') ? 1 : 0));
    std::replace(text.begin(), text.end(), ',', '.');
    double value = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (fault != std::errc() || end != text.data() + text.size())
        return std::nullopt;
    return static_cast<float>(value);
}

/// Takes up to `most` numbers off the front.
std::vector<float> take_numbers(Words& words, std::size_t most) {
    std::vector<float> numbers;
    for (; numbers.size() < most && !words.empty(); words = words.subspan(1)) {
        const std::optional<float> number = to_number(words.front());
        if (!number)
            break;
        numbers.push_back(*number);
    }
    return numbers;
}

/// Options may stand before or after the path, which may hold spaces.
MtlMap read_map(Words words) {
    MtlMap map;
    std::string_view path;
    while (!words.empty()) {
        const std::string_view word = words.front();
        words = words.subspan(1);
        const std::optional<std::size_t> most = look_up(map_options, word);
        if (!most) {
            path = {path.empty() ? word.begin() : path.begin(), word.end()};
        } else if (*most > 0) {
            const std::vector<float> numbers = take_numbers(words, *most);
            const bool scales = equal_ignoring_case(word, "-s");
            if (scales || equal_ignoring_case(word, "-o"))
                std::copy_n(numbers.begin(), std::min<std::size_t>(numbers.size(), 2),
                            &(scales ? map.transform.scale : map.transform.offset).x);
        } else if (!words.empty()) {
            map.clamp |= equal_ignoring_case(word, "-clamp") && equal_ignoring_case(words.front(), "on");
            words = words.subspan(1);
        }
    }
    map.path = unquoted(path);
    return map;
}

class MtlReader {
public:
    MtlReader(std::string_view file_name, MtlMaterials& materials, Diagnostics& diagnostics)
        : file_name_(file_name), materials_(materials), diagnostics_(diagnostics) {}

    void read_line(std::string_view text) {
        ++line_;
        const std::vector<std::string_view> words = split(text, " \t");
        if (words.empty())
            return;
        if (equal_ignoring_case(words[0], "newmtl"))
            material_ = &materials_[join({words.begin() + 1, words.end()}, " ")];
        else if (material_ != nullptr)
            read_statement(words[0], {words.begin() + 1, std::find(words.begin() + 1, words.end(), "#")});
    }

private:
    void read_statement(std::string_view keyword, Words words) {
        if (words.empty())
            return;
        if (const auto color = look_up(color_statements, keyword)) {
            read_color(keyword, words, material_->**color);
        } else if (const auto number = look_up(number_statements, keyword)) {
            material_->** number = read_number(keyword, words.subspan(words[0] == "-halo" ? 1 : 0));
        } else if (const auto role = look_up(map_statements, keyword)) {
            if (MtlMap map = read_map(words); !map.path.empty())
                material_->maps[*role] = std::move(map);
        }
    }

    void read_color(std::string_view keyword, Words words, std::optional<Vec3>& color) {
        if (words[0] == "spectral" || words[0] == "xyz") {
            diagnostics_.warn(
                "material-left-out",
                at_line(fmt::format("\"{} {}\" is left out; give red, green and blue", keyword, words[0])));
            return;
        }
        const std::vector<float> numbers = take_numbers(words, 3);
        if (numbers.size() == 3)
            color = Vec3(numbers[0], numbers[1], numbers[2]);
        else if (numbers.size() == 1 && (words.empty() || words[0].starts_with('#')))
            color = Vec3(numbers[0]);
        else
            throw Error("bad-material", at_line(fmt::format("{} needs three numbers, or one for a grey", keyword)));
    }

    float read_number(std::string_view keyword, Words words) const {
        const std::vector<float> numbers = take_numbers(words, 1);
        if (numbers.empty())
            throw Error("bad-material", at_line(fmt::format("{} needs a number", keyword)));
        return numbers[0];
    }

    std::string at_line(std::string_view message) const {
        return fmt::format("in \"{}\", line {}: {}", file_name_, line_, message);
    }

    std::string_view file_name_;
    MtlMaterials& materials_;
    Diagnostics& diagnostics_;
    MtlMaterial* material_ = nullptr;
    std::size_t line_ = 0;
};

} // namespace

void read_mtl(const SideFiles::Found& file, MtlMaterials& materials, Diagnostics& diagnostics) {
    MtlReader reader(file.name, materials, diagnostics);
    for (std::string_view text = without_byte_order_mark(file.contents.bytes); !text.empty();) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        reader.read_line(line);
        text.remove_prefix(line.size());
        text.remove_prefix(std::min<std::size_t>(text.size(), text.starts_with("\r\n") ? 2 : 1));
    }
}

} // namespace meshc::assimp
