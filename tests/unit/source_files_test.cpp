#include "formats/support/system/source_files.h"
#include "lib/compile/importers.h"
#include "tests/unit/shapes.h"

#include <fstream>

namespace meshc::test {
namespace {

/// A file that is deleted with this object.
struct ScratchFile {
    explicit ScratchFile(std::string_view contents) { write_file(path, contents); }
    ~ScratchFile() {
        std::error_code ignored;
        std::filesystem::remove(path, ignored);
    }
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;

    Path path = std::filesystem::temp_directory_path() / fmt::format("meshc-{}.mqo", std::random_device()());
};

} // namespace

TEST_CASE("source files: what was read outlives a save that cuts the file short") {
    std::string text;
    text.resize(9'000'000, 'v'); // Several chunks.
    text.back() = '!';
    const ScratchFile file(text);
    SourceFiles files(true);
    const FileContents contents = files.read(file.path);
    CHECK(!files.find_changed_file());
    CHECK(files.dependencies().at(0).still_holds());

    std::filesystem::resize_file(file.path, 10);
    CHECK((contents.bytes == text));
    CHECK(files.find_changed_file() == to_text(file.path));
    CHECK(!files.dependencies().at(0).still_holds());
}

TEST_CASE("source files: a file that gives two different contents has changed, whatever its stamp") {
    const ScratchFile file("one");
    const std::filesystem::file_time_type time = std::filesystem::last_write_time(file.path);
    SourceFiles files(true);
    files.read(file.path);
    std::ofstream(file.path) << "two";
    std::filesystem::last_write_time(file.path, time);
    CHECK(!files.find_changed_file());
    files.read(file.path);
    CHECK(files.find_changed_file() == to_text(file.path));
}

TEST_CASE("importers: every row's extensions lead to its reader, and to a search unless they are ambiguous") {
    for (const Importer& importer : importers()) {
        for (const std::string& extension : importer.extensions) {
            CAPTURE(extension);
            CHECK((importer_for("dir/model" + extension).import_model == importer.import_model));
            CHECK((looks_like_model("model" + extension) || !importer.ambiguous_extensions.empty()));
        }
    }
    CHECK(importer_for("SHIP.MQOZ").library.empty());
    CHECK(importer_for("ship.unknown").library.starts_with("Assimp"));
    CHECK(looks_like_model("ship.Mesh.XML"));
    CHECK(!looks_like_model("notes.xml"));
    CHECK(!looks_like_model("ship.png"));
}

} // namespace meshc::test
