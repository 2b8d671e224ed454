#include "formats/assimp/file_system.h"

#include "formats/support/text.h"

#include <assimp/IOStream.hpp>

#include <algorithm>

namespace meshc::assimp {
namespace {

class Stream : public Assimp::IOStream {
public:
    explicit Stream(FileContents contents) : contents_(std::move(contents)) {}

    std::size_t Read(void* buffer, std::size_t size, std::size_t count) override {
        const std::size_t wanted = size == 0 ? 0 : std::min(count, (FileSize() - at_) / size + 1) * size;
        const std::size_t got = contents_.bytes.copy(static_cast<char*>(buffer), wanted, at_);
        at_ += got;
        return size == 0 ? 0 : got / size;
    }

    aiReturn Seek(std::size_t offset, aiOrigin origin) override {
        // As with fseek, a step back arrives as a negative number, which wraps round.
        const std::size_t target = offset + (origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? at_ : FileSize());
        if (target > FileSize())
            return aiReturn_FAILURE;
        at_ = target;
        return aiReturn_SUCCESS;
    }

    std::size_t Write(const void* /*buffer*/, std::size_t /*size*/, std::size_t /*count*/) override { return 0; }
    std::size_t Tell() const override { return at_; }
    std::size_t FileSize() const override { return contents_.bytes.size(); }
    void Flush() override {}

private:
    FileContents contents_;
    std::size_t at_ = 0;
};

} // namespace

bool FileSystem::is_material_library(const std::string& name) const {
    return !is_model(name) && (to_lower(model_.name).ends_with(".obj") || to_lower(name).ends_with(".mtl"));
}

std::optional<FileContents> FileSystem::find(const std::string& name) const {
    if (is_model(name))
        return model_.contents;
    if (is_material_library(name))
        return FileContents{nullptr, "# Empty.\n"}; // Assimp refuses text of under 8 bytes.
    const std::optional<SideFiles::Found> found = side_files_.open(name);
    return found ? std::optional(found->contents) : std::nullopt;
}

Assimp::IOStream* FileSystem::Open(const char* name, const char* /*mode*/) {
    if (is_material_library(name))
        material_libraries_.emplace_back(name);
    std::optional<FileContents> contents = find(name);
    if (!contents)
        return nullptr;
    // Assimp's line-based readers take a byte-order mark for part of the first line, and lose that line.
    if (!to_lower(name).ends_with(".bin"))
        contents->bytes = without_byte_order_mark(contents->bytes);
    return new Stream(*contents);
}

void FileSystem::Close(Assimp::IOStream* stream) {
    delete stream;
}

} // namespace meshc::assimp
