// Small seeded models of known surface area, for the test over pairs of options.
#pragma once

#include "formats/scene/mesh.h"
#include "lib/compiler.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace meshc::test::option_pairs {

/// Values by the option's name.
using OptionValues = std::map<std::string, std::string>;

/// An object that level 0 draws, unless it is hidden or the options leave it out.
struct SampleObject {
    std::string name;
    double area = 0;
    bool hidden = false;
};

using SampleObjects = std::vector<SampleObject>;

/// What differs between a model and its copies for --colors, --lod-model and --clips.
struct Variation {
    Index land_side = 0;
    unsigned color_seed = 0;
};

/// Writes a model and its side files.
using ModelWriter = SampleObjects (*)(const std::filesystem::path& file, Variation variation);

/// An MQO with a mirror, lines and a hidden object.
SampleObjects write_static_model(const std::filesystem::path& file, Variation variation);

/// An MQO with bones and a morph.
SampleObjects write_skinned_model(const std::filesystem::path& file, Variation variation);

/// One glTF mesh under three nodes: as it is, mirrored, and twice as large. A clip moves the last.
SampleObjects write_instanced_model(const std::filesystem::path& file, Variation variation);

/// An MQO with authored levels. The land's has other faces, and the rock's only moves its vertices.
SampleObjects write_model_with_levels(const std::filesystem::path& file, Variation variation);

/// An MQO whose only object is hidden.
SampleObjects write_hidden_model(const std::filesystem::path& file, Variation variation);

/// A model in a temporary folder, with the files that the options name.
class Sample {
public:
    Sample(ModelWriter write_model, const char* extension);
    Sample(const Sample&) = delete;
    Sample& operator=(const Sample&) = delete;
    ~Sample();

    const SampleObjects& objects() const { return objects_; }

    CompileResult compile_with(const OptionValues& options) const;

private:
    std::filesystem::path model_path(const std::string& stem) const { return folder_ / (stem + extension_); }

    std::filesystem::path folder_;
    std::string extension_;
    SampleObjects objects_;
};

double triangle_area(Vec3d a, Vec3d b, Vec3d c);

} // namespace meshc::test::option_pairs
