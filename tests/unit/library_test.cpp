#include "formats/pack/reader.h"
#include "lib/compiler.h"
#include "tests/unit/shapes.h"

namespace meshc::test {

TEST_CASE("library: a pack comes back in memory, and its model is found by name") {
    const CompileResult result = compile("tests/examples/game/gem.mqo");
    pack::Pack opened;
    REQUIRE(pack::open(result.pack.data(), result.pack.size(), opened).ok());
    CHECK(opened.find_model("gem") == 0);
    CHECK(opened.find_model("ge") == pack::none);
    CHECK(result.files_read == std::vector<std::filesystem::path>{"tests/examples/game/gem.mqo"});
}

TEST_CASE("library: failures are diagnostics") {
    const auto code_of = [](const char* model, const CompileOptions& options) {
        const CompileResult result = compile(model, options);
        REQUIRE(!result.ok());
        return std::string(result.diagnostics.at(0).code);
    };
    const char* const gem = "tests/examples/game/gem.mqo";
    CHECK(code_of(gem, {{"scale", "large"}}) == "bad-option");
    CHECK(code_of(gem, {{"no-such-option", "1"}}) == "bad-option");
    CHECK(code_of(gem, {{"watch", "true"}}) == "bad-option");
    CHECK(code_of(gem, {{"max-triangles", "7"}}) == "over-budget");
    CHECK(code_of("no-such-model.mqo", {}) == "cannot-read");
}

} // namespace meshc::test
