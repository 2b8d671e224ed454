#pragma once

#include "formats/support/side_files.h"

#include <assimp/IOSystem.hpp>

namespace meshc::assimp {

/// Shows Assimp the model under its bare name, and finds its side files as textures are found. So they count as
/// dependencies, and no folder of this machine can reach the scene.
class FileSystem : public Assimp::IOSystem {
public:
    FileSystem(SideFiles::Found model, SideFiles& side_files) : model_(std::move(model)), side_files_(side_files) {}

    bool Exists(const char* name) const override { return find(name).has_value(); }
    char getOsSeparator() const override { return '/'; }
    Assimp::IOStream* Open(const char* name, const char* mode) override;
    void Close(Assimp::IOStream* stream) override;

    /// The first MTL file that was asked for, if none was found.
    std::optional<std::string> missing_materials() const { return found_materials_ ? std::nullopt : first_materials_; }

private:
    std::optional<FileContents> find(const std::string& name) const;

    SideFiles::Found model_;
    SideFiles& side_files_;
    mutable std::optional<std::string> first_materials_;
    mutable bool found_materials_ = false;
};

} // namespace meshc::assimp
