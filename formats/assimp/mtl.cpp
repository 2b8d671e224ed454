#include "formats/assimp/mtl.h"

#include "formats/support/assert.h"
#include "formats/support/text.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace meshc::assimp {
namespace {

using pack::TextureRole;
using Words = std::span<const std::string_view>;

template <class Value>
struct Keyword {
    std::string_view word;
    Value value;
};

template <class Value>
using Table = std::initializer_list<Keyword<Value>>;

const Table<TextureRole> map_statements = {{"map_Kd", TextureRole::diffuse},  {"map_Ks", TextureRole::specular},
                                           {"map_Ke", TextureRole::emissive}, {"map_emissive", TextureRole::emissive},
                                           {"map_d", TextureRole::opacity},   {"map_bump", TextureRole::bump},
                                           {"bump", TextureRole::bump},       {"map_Kn", TextureRole::normal},
                                           {"norm", TextureRole::normal}};

/// The options of a map that take numbers, each with the maximum that it takes.
const Table<std::size_t> options_with_numbers = {{"-s", 3},  {"-o", 3},  {"-t", 3},
                                                 {"-mm", 2}, {"-bm", 1}, {"-boost", 1}};

/// The options of a map that take one word.
constexpr std::array options_with_a_word = {"-clamp",  "-blendu", "-blendv",  "-cc",
                                            "-texres", "-type",   "-imfchan", "-colorspace"};

template <class Value>
std::optional<Value> look_up(Table<Value> table, std::string_view word) {
    for (const Keyword<Value>& keyword : table)
        if (equal_ignoring_case(keyword.word, word))
            return keyword.value;
    return std::nullopt;
}

bool is_option_with_a_word(std::string_view word) {
    return std::any_of(options_with_a_word.begin(), options_with_a_word.end(),
                       [&](std::string_view option) { return equal_ignoring_case(option, word); });
}

/// Exporters write their locale's decimal comma, and Microsoft's `1.#QNAN`.
std::optional<float> to_number(std::string_view word) {
    if (word.starts_with('+')) // std::from_chars does not accept it.
        word.remove_prefix(1);
    std::string text(word.substr(0, word.find('#')));
    std::replace(text.begin(), text.end(), ',', '.');
    const char* const text_end = text.data() + text.size();
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text_end, value);
    if (error != std::errc() || end != text_end)
        return std::nullopt;
    return static_cast<float>(value);
}

/// Takes the first word off the front. Empty if there is none.
std::string_view take_word(Words& words) {
    if (words.empty())
        return {};
    const std::string_view word = words.front();
    words = words.subspan(1);
    return word;
}

/// Takes up to `max_count` numbers off the front.
std::vector<float> take_numbers(Words& words, std::size_t max_count) {
    std::vector<float> numbers;
    while (numbers.size() < max_count && !words.empty()) {
        const std::optional<float> number = to_number(words.front());
        if (!number)
            break;
        numbers.push_back(*number);
        take_word(words);
    }
    return numbers;
}

/// Sets U, then V, for as many numbers as there are. A third is for 3D textures.
void set_u_and_v(const std::vector<float>& numbers, Vec2& uv) {
    if (!numbers.empty())
        uv.x = numbers[0];
    if (numbers.size() > 1)
        uv.y = numbers[1];
}

/// Options may stand before or after the path, which may hold spaces. `words` must all be views of one line.
MtlMap read_map(Words words) {
    MtlMap map;
    std::string_view path;
    while (!words.empty()) {
        const std::string_view word = take_word(words);
        if (const std::optional<std::size_t> max_count = look_up(options_with_numbers, word)) {
            const std::vector<float> numbers = take_numbers(words, *max_count);
            if (equal_ignoring_case(word, "-s"))
                set_u_and_v(numbers, map.transform.scale);
            else if (equal_ignoring_case(word, "-o"))
                set_u_and_v(numbers, map.transform.offset);
        } else if (is_option_with_a_word(word)) {
            const std::string_view value = take_word(words);
            if (equal_ignoring_case(word, "-clamp") && equal_ignoring_case(value, "on"))
                map.clamp = true;
        } else if (path.empty()) {
            path = word;
        } else {
            path = std::string_view(path.data(), word.data() + word.size());
        }
    }
    map.path = unquoted(path);
    return map;
}

/// Takes the first line off the front, with its CR, LF or CR LF. Returns it without them.
std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    if (text.starts_with('\r'))
        text.remove_prefix(1);
    if (text.starts_with('\n'))
        text.remove_prefix(1);
    return line;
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
        const std::string_view keyword = words[0];
        const auto first_argument = words.begin() + 1;
        if (equal_ignoring_case(keyword, "newmtl")) {
            const std::string name = join({first_argument, words.end()}, " ");
            material_ = &materials_[name];
            return;
        }
        const auto comment = std::find(first_argument, words.end(), "#");
        const Words arguments(first_argument, comment);
        if (material_ != nullptr && !arguments.empty())
            read_statement(keyword, arguments, *material_);
    }

private:
    void read_statement(std::string_view keyword, Words words, MtlMaterial& material) {
        const std::string name = to_lower(keyword);
        if (name == "ka") {
            read_color(keyword, words, material.ambient);
        } else if (name == "kd") {
            read_color(keyword, words, material.diffuse);
        } else if (name == "ks") {
            read_color(keyword, words, material.specular);
        } else if (name == "ke") {
            read_color(keyword, words, material.emissive);
        } else if (name == "ns") {
            material.power = read_number(keyword, words);
        } else if (name == "d") {
            material.dissolve = read_number(keyword, words);
        } else if (name == "tr") {
            material.transparency = read_number(keyword, words);
        } else if (const std::optional<TextureRole> role = look_up(map_statements, keyword)) {
            MtlMap map = read_map(words);
            if (!map.path.empty())
                material.maps[*role] = std::move(map);
        }
    }

    void read_color(std::string_view keyword, Words words, std::optional<Vec3>& color) {
        MESHC_ASSERT(!words.empty());
        if (words[0] == "spectral" || words[0] == "xyz") {
            diagnostics_.warn(
                "material-left-out",
                at_line(fmt::format("\"{} {}\" is left out; give red, green and blue", keyword, words[0])));
            return;
        }
        const std::vector<float> numbers = take_numbers(words, 3);
        const bool ends_there = words.empty() || words[0].starts_with('#');
        if (numbers.size() == 3)
            color = Vec3(numbers[0], numbers[1], numbers[2]);
        else if (numbers.size() == 1 && ends_there)
            color = Vec3(numbers[0]);
        else
            throw Error("bad-material", at_line(fmt::format("{} needs three numbers, or one for a grey", keyword)));
    }

    float read_number(std::string_view keyword, Words words) const {
        MESHC_ASSERT(!words.empty());
        if (words[0] == "-halo") // An option of `d`, which a pack cannot hold.
            take_word(words);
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
    MtlMaterial* material_ = nullptr; ///< That of the last `newmtl`.
    std::size_t line_ = 0;
};

} // namespace

void read_mtl(const SideFiles::Found& file, MtlMaterials& materials, Diagnostics& diagnostics) {
    MtlReader reader(file.name, materials, diagnostics);
    std::string_view text = without_byte_order_mark(file.contents.bytes);
    while (!text.empty())
        reader.read_line(take_line(text));
}

} // namespace meshc::assimp
