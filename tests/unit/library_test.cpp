#include "formats/image/image.h"
#include "formats/support/system/files.h"
#include "tests/unit/shapes.h"

#include <meshc/compiler.h>
#include <meshc/pack.h>

#include <cmath>
#include <map>

namespace meshc::test {
namespace {

constexpr const char* gem_path = "tests/examples/game/gem.mqo";

constexpr std::string_view painted_triangle = "mtllib paint.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"
                                              "vt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";

pack::Pack open_result(const CompileResult& result) {
    pack::Pack opened;
    REQUIRE(pack::open(result.pack.data(), result.pack.size(), opened).ok());
    return opened;
}

std::string error_code_of(const CompileResult& result) {
    REQUIRE(!result.ok());
    REQUIRE(!result.diagnostics.empty());
    return result.diagnostics.back().code;
}

std::vector<unsigned char> to_byte_vector(std::string_view text) {
    return {text.begin(), text.end()};
}

CompileResult compile_triangle(const SideFileReader& reader) {
    return compile_memory("art/sign.obj", painted_triangle.data(), painted_triangle.size(), {}, {reader});
}

} // namespace

TEST_CASE("library: a pack comes back in memory, and its model is found by name") {
    const CompileResult result = compile(gem_path);
    const pack::Pack opened = open_result(result);
    CHECK(opened.find_model("gem") == 0);
    CHECK(opened.find_model("ge") == pack::none);
    CHECK(result.files_read == std::vector<std::filesystem::path>{gem_path});
}

TEST_CASE("library: failures are diagnostics") {
    CHECK(error_code_of(compile(gem_path, {{"scale", "large"}})) == "bad-option");
    CHECK(error_code_of(compile(gem_path, {{"no-such-option", "1"}})) == "bad-option");
    CHECK(error_code_of(compile(gem_path, {{"watch", "true"}})) == "bad-option");
    CHECK(error_code_of(compile(gem_path, {{"max-triangles", "7"}})) == "over-budget");
    CHECK(error_code_of(compile("no-such-model.mqo")) == "cannot-read");
    CHECK(error_code_of(compile_memory("empty.mqo", nullptr, 0)) == error_code_of(compile_memory("a.mqo", "", 0)));
}

TEST_CASE("library: typed settings give what the same flags give") {
    Settings settings;
    settings.scale = 2;
    settings.up = UpAxis::z;
    settings.layout = LayoutPreset::compact;
    settings.primitive = Topology::strip;
    settings.index = IndexWidth::bits_32;
    settings.lod_ratios = {0.5F};
    settings.lod_kind = LodKind::rebuilt;
    const CompileResult typed = compile_file(gem_path, settings);
    const CompileResult text = compile(gem_path, {{"scale", "2"},
                                                  {"up", "z"},
                                                  {"layout", "compact"},
                                                  {"primitive", "strip"},
                                                  {"index", "32"},
                                                  {"lod", "0.5"},
                                                  {"lod-kind", "rebuilt"}});
    CHECK((typed.pack == text.pack));
    const pack::Pack opened = open_result(typed);
    CHECK(opened.levels.size() == 2);
    CHECK(opened.index_buffers[0].index_size == 4);
    CHECK(opened.parts[0].primitive == pack::Primitive::triangle_strip);
}

TEST_CASE("library: typed settings are held to the rules of the flags") {
    const std::vector<void (*)(Settings&)> mistakes = {
        [](Settings& settings) { settings.scale = 0; },
        [](Settings& settings) { settings.smooth_angle = std::nan(""); },
        [](Settings& settings) { settings.encoding = "no such encoding"; },
        [](Settings& settings) { settings.max_texture_size = 0; },
        [](Settings& settings) { settings.max_bones = 0; },
        [](Settings& settings) { settings.lod_kind = static_cast<LodKind>(3); },
        [](Settings& settings) { settings.lod_ratios.assign(2, 0.5F); },
        [](Settings& settings) { settings.lod_ratios = {-1}; },
        [](Settings& settings) { settings.layout = CustomLayout(); },
        [](Settings& settings) {
            settings.profile = pack::Profile::portable;
            settings.index = IndexWidth::bits_32;
        },
    };
    for (std::size_t mistake = 0; mistake < mistakes.size(); ++mistake) {
        CAPTURE(mistake);
        Settings settings;
        mistakes[mistake](settings);
        CHECK(error_code_of(compile_file(gem_path, settings)) == "bad-option");
    }
}

TEST_CASE("library: set_option parses a layout once, and changes nothing when it fails") {
    Settings settings;
    CHECK(!set_option(settings, "layout", "fvf:0x112"));
    CHECK(set_option(settings, "layout", "position:flaot3").value_or(Diagnostic()).code == "bad-option");
    CHECK(set_option(settings, "jobs", "2").has_value());
    CHECK(set_option(settings, "texture-output", "maps").has_value());
    CHECK(compile(gem_path, {{"texture-output", "maps"}}).ok());
    const CompileResult result = compile_file(gem_path, settings);
    CHECK(open_result(result).declarations[0].fvf == 0x112);
}

TEST_CASE("library: a model in memory gives the pack of the same file") {
    const FileContents file = read_file(gem_path);
    const CompileResult result = compile_memory("elsewhere/gem.mqo", file.bytes.data(), file.bytes.size());
    CHECK(result.ok());
    CHECK((result.pack == compile_file(gem_path).pack));
}

TEST_CASE("library: a model in memory never reads the disk") {
    Settings settings;
    settings.lod_models = {gem_path};
    CHECK(compile_file(gem_path, settings).ok());
    const FileContents file = read_file(gem_path);
    CHECK(error_code_of(compile_memory("gem.mqo", file.bytes.data(), file.bytes.size(), settings)) == "cannot-read");
}

TEST_CASE("library: side files come from the callback, each asked for once") {
    Image image(2, 1);
    image.texels = {{255, 0, 0, 255}, {0, 0, 255, 255}};
    const std::map<std::string, std::string> files = {
        {"art/paint.mtl", "newmtl red\nKd 1 0 0\nmap_Kd C:\\work\\maps\\skin.png\n"},
        {"art/skin.png", encode_png(image)}};
    std::vector<std::string> asked;
    const CompileResult result = compile_triangle([&](const Path& path) -> std::optional<std::vector<unsigned char>> {
        asked.push_back(path.generic_string());
        const auto file = files.find(asked.back());
        if (file == files.end())
            return std::nullopt;
        return to_byte_vector(file->second);
    });

    CHECK(result.diagnostics.empty());
    CHECK(asked ==
          std::vector<std::string>{"art/paint.mtl", "art/work/maps/skin.png", "art/maps/skin.png", "art/skin.png"});
    CHECK(result.files_read == std::vector<Path>{"art/paint.mtl", "art/sign.obj", "art/skin.png"});
    const pack::Pack opened = open_result(result);
    CHECK(opened.find_model("sign") == 0);
    REQUIRE(opened.textures.size() == 1);
    CHECK(opened.textures[0].width == 2);
}

TEST_CASE("library: the callback serves a model on disk too") {
    Settings settings;
    settings.lod_models = {"far.obj"};
    const auto read_level = [](const Path& /*path*/) { return to_byte_vector("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"); };
    const CompileResult result = compile_file(gem_path, settings, {read_level});
    const pack::Pack opened = open_result(result);
    REQUIRE(opened.levels.size() == 2);
    CHECK(opened.levels[0].triangle_count == 8);
    CHECK(opened.levels[1].triangle_count == 1);
}

TEST_CASE("library: what the callback throws becomes a diagnostic") {
    using Contents = std::optional<std::vector<unsigned char>>;
    const CompileResult locked = compile_triangle([](const Path&) -> Contents { throw std::runtime_error("locked"); });
    CHECK(error_code_of(locked) == "cannot-read");
    CHECK(locked.diagnostics.back().file == "art/paint.mtl");
    CHECK(error_code_of(compile_triangle([](const Path&) -> Contents { throw std::bad_alloc(); })) == "out-of-memory");
}

} // namespace meshc::test
