// Material overrides as the library takes them. tests/cli/test_overrides.py checks what they do to a pack.
#include "tests/unit/shapes.h"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <meshc/compiler.h>

#include <cmath>

namespace meshc::test::option_material {
namespace {

CompileResult compile_stone(const Settings& settings) {
    constexpr std::string_view model = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl stone\nf 1 2 3\n";
    return compile_memory("stone.obj", model.data(), model.size(), settings);
}

std::string random_text(Random& random) {
    const std::vector<std::string> pieces = {":", "=", ",", "\\", "a", "C:", "{", "#", "color", "\xE7\xAA\x93"};
    std::string text = pieces[random.below(count_of(pieces))];
    for (Index count = random.below(6); count > 0; --count)
        text += pieces[random.below(count_of(pieces))];
    return text;
}

} // namespace

TEST_CASE("material option: any name and any path come back from the flag's text") {
    Random random(7);
    for (int trial = 0; trial < 500; ++trial) {
        const std::string name = random_text(random);
        const std::string path = random_text(random);
        if (name.find(":color=") != std::string::npos)
            continue;
        const std::string text = fmt::format("{}:texture={}", name, path);
        CAPTURE(text);
        Settings settings;
        REQUIRE(!set_option(settings, "material", text));
        CHECK(settings.material_overrides.at(0).match == std::vector<std::string>{name});
        CHECK(settings.material_overrides.at(0).texture.value_or("") == path);
    }
}

TEST_CASE("material option: a typed override gives what the same flags give") {
    MaterialOverride entry{.match = {"*"}};
    entry.color = MaterialColor{{1, 0, 0.2F}, 0.4F};
    entry.blend = BlendChoice::masked;
    entry.cutoff = 0.25F;
    entry.two_sided = true;
    Settings typed;
    typed.material_overrides = {entry};

    Settings parsed;
    for (const char* text : {"*:color=#ff003366", "*:blend=masked", "*:cutoff=0.25", "*:two-sided=true"})
        REQUIRE(!set_option(parsed, "material", text));
    const CompileResult result = compile_stone(typed);
    CHECK(result.ok());
    CHECK((result.pack == compile_stone(parsed).pack));
    CHECK((result.pack != compile_stone({}).pack));
}

TEST_CASE("material option: a typed override is held to the rules of the flag") {
    const std::vector<void (*)(MaterialOverride&)> mistakes = {
        [](MaterialOverride& entry) { entry.match.clear(); },
        [](MaterialOverride& entry) { entry.cutoff = std::nanf(""); },
        [](MaterialOverride& entry) { entry.color.emplace().rgb[1] = 255; },
        [](MaterialOverride& entry) { entry.color.emplace().alpha = -1.0F; },
        [](MaterialOverride& entry) { entry.filter = pack::Filter(); },
        [](MaterialOverride& entry) { entry.blend = static_cast<BlendChoice>(4); },
        [](MaterialOverride& entry) { entry.max_size = 0; },
    };
    for (const auto make_mistake : mistakes) {
        Settings settings;
        settings.material_overrides = {{.match = {"*"}}};
        make_mistake(settings.material_overrides[0]);
        const CompileResult result = compile_stone(settings);
        CHECK(!result.ok());
        CHECK(result.diagnostics.at(0).code == "bad-option");
    }
}

} // namespace meshc::test::option_material
