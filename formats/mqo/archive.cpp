#include "formats/mqo/archive.h"

#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"
#include "formats/support/signature.h"
#include "formats/support/system/os.h"
#include "formats/support/text.h"

#include <zip.h>

#include <algorithm>

namespace meshc::mqo {
namespace {

[[noreturn]] void fail(std::string_view reason) {
    throw Error("bad-archive", fmt::format("cannot unpack the archive: {}; save or copy it again", reason));
}

zip_t* open_in_memory(std::string_view bytes) {
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
    zip_t* archive = source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, &error);
    const std::string reason = zip_error_strerror(&error);
    zip_error_fini(&error);
    if (archive == nullptr) {
        zip_source_free(source);
        reject_misnamed_file(bytes, ".mqoz");
        fail(reason);
    }
    return archive;
}

} // namespace

Archive::Archive(FileContents contents, const std::string& encoding)
    : contents_(std::move(contents)), zip_(open_in_memory(contents_.bytes), zip_discard) {
    for (zip_int64_t entry = 0; entry < zip_get_num_entries(zip_.get(), 0); ++entry) {
        const char* name = zip_get_name(zip_.get(), static_cast<zip_uint64_t>(entry), ZIP_FL_ENC_RAW);
        std::string& path = names_.emplace_back(name == nullptr ? "" : name);
        if (to_valid_utf8(path) != path) // Windows writes names in its code page, which libzip would take for CP437.
            path = to_valid_utf8(os::decode_text(path, encoding).value_or(path));
        std::replace(path.begin(), path.end(), '\\', '/');
    }
}

Index Archive::find_document() const {
    std::vector<std::string> documents;
    Index found = no_index;
    for (Index entry = 0; entry < names_.size(); ++entry) {
        // The Finder adds a shadow of each file to the archives that it makes.
        if (to_lower(names_[entry]).ends_with(".mqo") && !names_[entry].starts_with("__MACOSX/")) {
            documents.push_back(names_[entry]);
            found = entry;
        }
    }
    if (documents.empty())
        throw Error("bad-archive", "the archive holds no .mqo document");
    if (documents.size() > 1)
        throw Error("bad-archive",
                    fmt::format("the archive holds several documents ({}); unpack it", join(documents, ", ")));
    return found;
}

FileContents Archive::read(Index entry) const {
    zip_stat_t status;
    if (zip_stat_index(zip_.get(), entry, 0, &status) != 0)
        fail(zip_strerror(zip_.get()));
    if (status.size > limits::file_bytes)
        throw Error("file-too-large",
                    fmt::format("{} unpacks to {} bytes, past the limit of 2 GiB", names_[entry], status.size));
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(zip_.get(), entry, 0), zip_fclose);
    if (!file)
        fail(zip_strerror(zip_.get()));

    // Reading one byte past the stated size shows a lie, and makes libzip check the CRC.
    const std::size_t most = static_cast<std::size_t>(status.size) + 1;
    Bytes bytes;
    std::size_t filled = 0;
    for (zip_int64_t got = 1; got > 0 && filled < most; filled += static_cast<std::size_t>(got)) {
        if (filled == bytes.size())
            bytes.resize(std::min(most, std::max(4 * filled, 16 * contents_.bytes.size())));
        got = zip_fread(file.get(), bytes.data() + filled, bytes.size() - filled);
        if (got < 0)
            fail(zip_file_strerror(file.get()));
    }
    if (filled != status.size)
        fail(fmt::format("{} does not have the {} bytes that the archive states", names_[entry], status.size));
    bytes.resize(filled);
    return to_contents(std::move(bytes));
}

const char* zip_version() {
    return zip_libzip_version();
}

} // namespace meshc::mqo
