// Whole compilations on several threads. `./dev sanitize` runs these under ThreadSanitizer.
#include "formats/image/image.h"
#include "formats/support/system/files.h"
#include "lib/compiler.h"
#include "tests/unit/shapes.h"

#include <fmt/format.h>
#include <future>

namespace meshc::test {
namespace {

/// Large enough that each stage, and the reader too, shares out its work.
std::string large_document() {
    Random random(4);
    const Mesh land = make_land(150, random);
    std::string text = "Metasequoia Document\nFormat Text Ver 1.1\nMaterial 1 {\n\"grass\" tex(\"grass.png\")\n}\n";
    text += fmt::format("Object \"land\" {{\nmirror 1\nvertex {} {{\n", land.points.size());
    for (const Vec3 point : land.points)
        text += fmt::format("{} {} {}\n", point.x, point.y, point.z);
    text += fmt::format("}}\nface {} {{\n", land.face_count());
    for (const Index* at = land.corner_points.data(); at != land.corner_points.data() + land.corner_count(); at += 3)
        text += fmt::format("3 V({} {} {}) M(0) UV({} 0 {} 0.5 {} 1)\n", at[0], at[1], at[2], at[0] % 2, at[1] % 2,
                            at[2] % 2);
    return text + "}\n}\nEof\n";
}

std::string noise_png() {
    Random random(5);
    Image image(300, 300);
    for (Texel& texel : image.texels)
        texel.fill(static_cast<std::uint8_t>(random.below(256)));
    return encode_png(image);
}

} // namespace

TEST_CASE("parallel: compilations side by side, on any number of threads, give the same bytes") {
    const Path folder = std::filesystem::temp_directory_path() / fmt::format("meshc-{}", std::random_device()());
    write_file(folder / "land.mqo", large_document());
    write_file(folder / "grass.png", noise_png());
    const auto compile_on = [&](const char* jobs) {
        return compile(
            folder / "land.mqo",
            {{"jobs", jobs}, {"lod", "0.3"}, {"lod-kind", "rebuilt"}, {"layout", "tangent"}, {"compress", "true"}});
    };
    std::future<CompileResult> on_one = std::async(std::launch::async, compile_on, "1");
    const CompileResult on_four = compile_on("4");
    CHECK(on_four.ok());
    CHECK(on_four.files_read.size() == 2);
    CHECK((on_four.pack == on_one.get().pack));
    remove_all(folder);
}

} // namespace meshc::test
