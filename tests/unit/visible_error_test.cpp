// Visible errors, from a compiled model to the choice of a level. tests/cli/test_visible_errors.py has the bad ones.
#include "formats/pack/level_choice.h"
#include "tests/unit/packs.h"

namespace meshc::test {
namespace {

/// Only its first level draws anything.
CompiledModel model_with_errors(std::vector<float> errors, std::vector<float> visible_errors) {
    CompiledModel model = compile_text("triangle.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    model.level_errors = std::move(errors);
    model.visible_errors = std::move(visible_errors);
    return model;
}

std::vector<float> visible_errors_of(const pack::Pack& opened, const pack::Model& model) {
    std::vector<float> errors;
    for (Index level = 0; level < model.levels.count; ++level)
        errors.push_back(opened.visible_error(model, level));
    return errors;
}

/// The level that is chosen for an error of `max_error` model units, plus its blend.
float chosen_level(const pack::Pack& opened, const pack::Model& model, float max_error, pack::ErrorMeasure measure) {
    const auto [level, blend] = pack::choose_level(opened, model, 2, 2 * max_error, measure);
    return static_cast<float>(level) + blend;
}

} // namespace

TEST_CASE("visible errors: a pack in which they equal the errors has no section for them") {
    const OpenPack opened({model_with_errors({0, 1, 4}, {0, 1, 4})});
    CHECK(opened.header.minor_version == 0);
    CHECK(opened.visible_errors.empty());
    CHECK(visible_errors_of(opened, opened.models[0]) == std::vector<float>{0, 1, 4});
    CHECK(chosen_level(opened, opened.models[0], 3.5F, pack::ErrorMeasure::visible) == 1.5F);
}

TEST_CASE("visible errors: each model of a bundle keeps its own") {
    const CompiledModel plain = model_with_errors({0, 3}, {0, 3});
    const OpenPack opened({plain, model_with_errors({0, 1, 4}, {0, 0.5F, 8}), plain});
    CHECK(opened.header.minor_version == 1);
    CHECK(visible_errors_of(opened, opened.models[0]) == std::vector<float>{0, 3});
    CHECK(visible_errors_of(opened, opened.models[1]) == std::vector<float>{0, 0.5F, 8});
    CHECK(visible_errors_of(opened, opened.models[2]) == std::vector<float>{0, 3});
    CHECK(opened.levels[opened.models[1].levels][2].error == 4);
}

TEST_CASE("visible errors: their section is not marked as required") {
    const Bytes file = assemble_pack(std::array{model_with_errors({0, 1}, {0, 2})});
    const OpenPack opened(file);
    const pack::Table<pack::Section> sections(file.data() + sizeof(pack::Header), opened.header.section_count,
                                              sizeof(pack::Section));
    const auto holds_them = [](const pack::Section& section) { return section.tag == pack::Tag{'V', 'E', 'R', 'R'}; };
    const auto section = std::find_if(sections.begin(), sections.end(), holds_them);
    REQUIRE(section != sections.end());
    CHECK(section->flags == 0);
}

TEST_CASE("visible errors: they choose the level and its blend only when they are asked for") {
    const OpenPack opened({model_with_errors({0}, {0}), model_with_errors({0, 2, 3, 4}, {0, 0, 1, 8})});
    const pack::Model& model = opened.models[1];
    const auto visible = [&](float limit) { return chosen_level(opened, model, limit, pack::ErrorMeasure::visible); };
    CHECK(visible(0.001F) == 1); // A level that looks the same is used at any size.
    CHECK(visible(0.875F) == 1.5F);
    CHECK(visible(1) == 2);
    CHECK(visible(7) == 2.5F);
    CHECK(visible(8) == 3);

    CHECK(chosen_level(opened, model, 1, pack::ErrorMeasure::worst_distance) == 0);
    CHECK(chosen_level(opened, model, 7, pack::ErrorMeasure::worst_distance) == 3);
    CHECK(pack::choose_level(opened, model, 1, 1).level == 0);
    CHECK(pack::choose_level(opened, model, 1, 7).level == 3);
}

} // namespace meshc::test
